// Thrust's reduce, scan and sort, which are CUB's, against the host's. They take several blocks each.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

int main() {
  std::vector<int> numbers(20000), sums(numbers.size()), got(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = i * i % 10007 - 5000;
  thrust::device_vector<int> on_device(numbers.begin(), numbers.end()), scanned(numbers.size());

  std::partial_sum(numbers.begin(), numbers.end(), sums.begin());
  std::printf("reduce %d\n", thrust::reduce(on_device.begin(), on_device.end()) == sums.back());

  thrust::inclusive_scan(on_device.begin(), on_device.end(), scanned.begin());
  thrust::copy(scanned.begin(), scanned.end(), got.begin());
  std::printf("scan %d\n", got == sums);

  std::sort(numbers.begin(), numbers.end());
  thrust::sort(on_device.begin(), on_device.end());
  thrust::copy(on_device.begin(), on_device.end(), got.begin());
  std::printf("sort %d\n", got == numbers);
}
