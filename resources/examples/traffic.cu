// Cars and pedestrians on a network of streets, dispatched on a type tag, after Springer and Masuhara (Ikra,
// ARRAY 2016). The same step runs on records, on columns, and on columns with the threads grouped by type.

constexpr int kCars = 4096;
constexpr int kAgents = kCars + 16384;
constexpr int kStreets = 500;
constexpr int kExits = 4;

enum Kind : int { car, pedestrian };

struct Agent {
  Kind kind;
  int street;
  float progress;
  float top_speed;
  unsigned luck;
  int home;
  int work;
  int age;
};

struct AgentColumns {
  Kind* kind;
  int* street;
  float* progress;
  float* top_speed;
  unsigned* luck;
};

/// One agent of the columns, under the names that a record has.
struct AgentView {
  Kind& kind;
  int& street;
  float& progress;
  float& top_speed;
  unsigned& luck;
};

struct Streets {
  const float* length;
  const float* speed_limit;
  const int* exits;
};

__device__ AgentView view(const AgentColumns& agents, int i) {
  return {agents.kind[i], agents.street[i], agents.progress[i], agents.top_speed[i], agents.luck[i]};
}

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ unsigned next_luck(unsigned luck) { return luck * 1664525u + 1013904223u; }

template <typename AnAgent>
__device__ void populate(AnAgent&& agent, int i) {
  agent.kind = i * 7919 % kAgents < kCars ? car : pedestrian;  // a permutation, so the counts are exact
  agent.street = i % kStreets;
  agent.progress = i % 50;
  agent.top_speed = 10 + i % 20;
  agent.luck = i;
}

template <typename AnAgent>
__device__ void advance(AnAgent&& agent, const Streets& streets, int ticks) {
  float progress = agent.progress;
  if (agent.kind == car) {
    int street = agent.street;
    const float top_speed = agent.top_speed;
#pragma unroll 1
    for (int tick = 0; tick < ticks; ++tick) {
      progress += fminf(top_speed, streets.speed_limit[street]);
      const bool turns = progress >= streets.length[street];
      const int next = streets.exits[street * kExits + tick % kExits];
      street = turns ? next : street;
      progress = turns ? 0 : progress;
    }
    agent.street = street;
  } else {
    unsigned luck = agent.luck;
    const float length = streets.length[agent.street];
#pragma unroll 1
    for (int tick = 0; tick < ticks; ++tick) {
      luck = next_luck(luck);
      progress = fminf(fmaxf(progress + (luck >> 29) - 3.0f, 0), length);
    }
    agent.luck = luck;
  }
  agent.progress = progress;
}

__global__ void populate_records(Agent* agents) { populate(agents[thread_index()], thread_index()); }

__global__ void step_records(Agent* agents, Streets streets, int ticks) {
  advance(agents[thread_index()], streets, ticks);
}

__global__ void populate_columns(AgentColumns agents) {
  populate(view(agents, thread_index()), thread_index());
}

__global__ void step_columns(AgentColumns agents, Streets streets, int ticks) {
  advance(view(agents, thread_index()), streets, ticks);
}

// One warp lists the cars and then the pedestrians. Both counts are multiples of 32, so no warp is mixed.
__global__ void group_by_kind(const Kind* kinds, int* jobs) {
  int cars = 0;
  for (int i = threadIdx.x; i < kAgents; i += 32) {
    const unsigned are_cars = __ballot_sync(~0u, kinds[i] == car);
    const int cars_before = cars + __popc(are_cars & ((1u << threadIdx.x) - 1));
    jobs[kinds[i] == car ? cars_before : kCars + i - cars_before] = i;
    cars += __popc(are_cars);
  }
}

__global__ void step_grouped(const int* jobs, AgentColumns agents, Streets streets, int ticks) {
  advance(view(agents, jobs[thread_index()]), streets, ticks);
}
