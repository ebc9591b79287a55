// Each kernel asks one question of the memory system. The model's constants are fitted to these.

#define KERNEL extern "C" __global__ void

__device__ int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

// One warp goes round `lines` lines that lie `stride` words apart, touching `words` words of each.
KERNEL cycle_loads(const float* in, float* out, int lines, int stride, int words, int rounds) {
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll 1
    for (int line = 0; line < lines; ++line) sum += in[line * stride + threadIdx.x % words];
  }
  if (sum != 0) *out = sum;
}

// As cycle_loads, but the first rounds store.
KERNEL cycle_stores(float* data, float* out, int lines, int words, int store_rounds, int load_rounds) {
  for (int round = 0; round < store_rounds; ++round) {
#pragma unroll 1
    for (int line = 0; line < lines; ++line) data[line * 32 + threadIdx.x % words] = 0;
  }
  float sum = 0;
  for (int round = 0; round < load_rounds; ++round) {
#pragma unroll 1
    for (int line = 0; line < lines; ++line) sum += data[line * 32 + threadIdx.x % words];
  }
  if (sum != 0) *out = sum;
}

// A few lines are read again after each `gap` lines of a stream.
KERNEL hot_and_stream(const float* hot, float* stream, float* out, int hot_lines, int gap, int stores) {
  float sum = 0;
  for (int round = 0; round < 16; ++round) {
#pragma unroll 1
    for (int line = 0; line < hot_lines; ++line) sum += hot[line * 32 + threadIdx.x];
#pragma unroll 1
    for (int line = 0; line < gap; ++line) {
      float* word = &stream[(round * gap + line) * 32 + threadIdx.x];
      if (stores) {
        *word = sum;
      } else {
        sum += *word;
      }
    }
  }
  if (sum != 0) *out = sum;
}

// Each thread stores `run` neighbouring words, one instruction after another.
template <int Run>
__device__ void store_run(float* out, int pitch) {
#pragma unroll
  for (int word = 0; word < Run; ++word) out[global_thread() * pitch + word] = word;
}
KERNEL store_run1(float* out, int pitch) { store_run<1>(out, pitch); }
KERNEL store_run2(float* out, int pitch) { store_run<2>(out, pitch); }
KERNEL store_run4(float* out, int pitch) { store_run<4>(out, pitch); }
KERNEL store_run8(float* out, int pitch) { store_run<8>(out, pitch); }
KERNEL store_run32(float* out, int pitch) { store_run<32>(out, pitch); }

KERNEL strided_loads(const float* in, float* out, int stride) {
  if (in[global_thread() * stride] != 0) *out = 1;
}

// The grid reads a buffer `rounds` times. With a `shift`, each round gives each part to another block.
KERNEL reread(const float4* in, float4* out, int turns, int rounds, int shift, int writes) {
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    const int thread = (blockIdx.x + round * shift) % gridDim.x * blockDim.x + threadIdx.x;
    for (int turn = 0; turn < turns; ++turn) {
      const int at = turn * gridDim.x * blockDim.x + thread;
      const float4 value = __ldcg(&in[at]);
      sum += value.x + value.y + value.z + value.w;
      if (writes) out[at] = value;
    }
  }
  if (sum != 0) out->x = sum;
}

// Its time is `steps` latencies of the level that holds `lines` lines.
KERNEL chase(const int* zeros, int* out, int lines, int steps) {
  int line = 0;
#pragma unroll 16
  for (int step = 0; step < steps; ++step) line = (line + 1 + zeros[line * 32]) & (lines - 1);
  *out = line;
}

// Lane i reads element i / group * stride.
template <typename Element>
__device__ void read_shared(Element* out, int group, int stride, int period) {
  __shared__ Element tile[1024];
  for (int at = threadIdx.x; at < 1024; at += blockDim.x) tile[at] = {};
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x % period / group * stride];
}
KERNEL shared8(float2* out, int group, int stride, int period) { read_shared(out, group, stride, period); }
KERNEL shared16(float4* out, int group, int stride, int period) { read_shared(out, group, stride, period); }

// ptxas may merge these loads: `Count` words from `First` on, in rows of `Pitch` words.
template <int Pitch, int First, int Count, int Step>
__device__ void sum_row(float* out) {
  __shared__ float tile[32][Pitch];
  for (int at = threadIdx.x; at < Pitch; at += blockDim.x) tile[threadIdx.y][at] = out[at];
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int word = 0; word < Count; ++word) sum += tile[threadIdx.y][First + word * Step];
  out[threadIdx.y * 32 + threadIdx.x] = sum;
}
KERNEL row_aligned(float* out) { sum_row<32, 0, 16, 1>(out); }
KERNEL row_even(float* out) { sum_row<34, 0, 16, 1>(out); }
KERNEL row_odd(float* out) { sum_row<33, 0, 16, 1>(out); }
KERNEL row_offset(float* out) { sum_row<32, 1, 16, 1>(out); }
KERNEL row_three(float* out) { sum_row<32, 0, 3, 1>(out); }
KERNEL row_gaps(float* out) { sum_row<32, 0, 8, 2>(out); }

KERNEL add_one_address(int* total) { atomicAdd(total, 1); }
KERNEL add_values_one_address(int* total) { atomicAdd(total, threadIdx.x); }
KERNEL add_floats_one_address(float* total) { atomicAdd(total, 1.0f); }
KERNEL take_tickets(int* next, int* out) { out[global_thread()] = atomicAdd(next, 1); }
KERNEL add_own_address(float* totals) { atomicAdd(&totals[global_thread()], 1.0f); }

template <typename Number>
__device__ void add_in_shared(Number* out, int bins) {
  __shared__ Number totals[32];
  totals[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&totals[threadIdx.x % bins], Number(threadIdx.x));
  __syncthreads();
  out[threadIdx.x] = totals[threadIdx.x];
}
KERNEL add_shared_floats(float* out, int bins) { add_in_shared(out, bins); }
KERNEL add_shared_integers(int* out, int bins) { add_in_shared(out, bins); }
