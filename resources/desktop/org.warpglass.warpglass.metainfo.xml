<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.warpglass.warpglass</id>
  <name>Warpglass</name>
  <summary>See what a CUDA kernel does to the memory system</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND GPL-3.0-only</project_license>
  <developer_name>The Warpglass developers</developer_name>
  <description>
    <p>
      Warpglass runs a CUDA kernel on a model of the GPU, and shows its memory traffic line by line. Where there is a
      GPU, it lays the measurement beside the prediction.
    </p>
    <ul>
      <li>Reuse distances, heatmaps of cache sets, coalescing, sharing and lock timelines</li>
      <li>The lines that waste traffic, what a change would gain, and why a kernel hangs</li>
      <li>Figures as PDF, SVG or PNG</li>
    </ul>
  </description>
  <launchable type="desktop-id">warpglass.desktop</launchable>
  <provides>
    <binary>warpglass</binary>
    <binary>warpglass-ui</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
