namespace tiles {

struct View {
  float* data;
  int step;
  __device__ float get() const { return data[step * threadIdx.x]; }
  __device__ void set(float value) const { data[step * threadIdx.x] = value; }
};

template <typename Tile>
__device__ void copy(Tile from, Tile to) {
  to.set(from.get());
}

}  // namespace tiles
