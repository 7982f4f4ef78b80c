// Heat spreads over a plate, in SYCL: buffers, a tile in local memory, and a reduction.
//
//   drywave run --sycl examples/heat_sycl.cpp
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

constexpr size_t side = 64, tileSide = 16;
constexpr int steps = 20;

using Plate = sycl::buffer<float, 2>;

class Spread;

/// Each cell takes a fifth of its own heat and of each neighbour's. The plate wraps round, so no heat is lost.
void spread(sycl::queue& queue, Plate& before, Plate& after) {
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor from(before, handler, sycl::read_only);
    const sycl::accessor to(after, handler, sycl::write_only, sycl::no_init);
    const sycl::local_accessor<float, 2> tile({tileSide, tileSide}, handler);
    handler.parallel_for<Spread>(sycl::nd_range<2>({side, side}, {tileSide, tileSide}), [=](sycl::nd_item<2> item) {
      const sycl::id<2> cell = item.get_global_id(), inTile = item.get_local_id();
      tile[inTile] = from[cell];
      sycl::group_barrier(item.get_group());
      const auto heatAt = [&](int down, int right) {
        const size_t y = inTile[0] + down, x = inTile[1] + right;
        return y < tileSide && x < tileSide ? tile[y][x] : from[(cell[0] + down) % side][(cell[1] + right) % side];
      };
      to[cell] = (heatAt(0, 0) + heatAt(-1, 0) + heatAt(1, 0) + heatAt(0, -1) + heatAt(0, 1)) / 5;
    });
  });
}

float totalOf(sycl::queue& queue, Plate& plate) {
  float total = 0;
  {
    sycl::buffer<float> result(&total, 1);
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor heat(plate, handler, sycl::read_only);
      handler.parallel_for(plate.get_range(), sycl::reduction(result, handler, sycl::plus<>()),
                           [=](sycl::id<2> cell, auto& sum) { sum += heat[cell]; });
    });
  }
  return total;
}

int main() {
  sycl::queue queue(sycl::gpu_selector_v);
  std::printf("%s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());

  std::vector<float> start(side * side);
  start[0] = 1000;
  Plate current(start.data(), {side, side}), next({side, side});
  for (int step = 0; step < steps; ++step) {
    spread(queue, current, next);
    std::swap(current, next);
  }

  const float total = totalOf(queue, current), hottest = sycl::host_accessor(current)[0][0];
  const bool isCorrect = std::abs(total - 1000) < 0.01F && hottest < 25;
  std::printf("after %d steps the hottest cell has %.1f of %.1f: %s\n", steps, hottest, total,
              isCorrect ? "correct" : "WRONG");
  return isCorrect ? 0 : 1;
}
