/* Lists a file's kernels, runs saxpy, and then makes it fault.
 *
 *   drywave compile examples/saxpy.cl --arch gfx1100 -o saxpy.hsaco
 *   cc examples/api/run_saxpy.c $(pkg-config --cflags --libs drywave) -o run_saxpy && ./run_saxpy saxpy.hsaco
 */
#include <drywave.h>
#include <stdio.h>
#include <stdlib.h>

static void check(drywave_status status) {
  if (status != DRYWAVE_OK) {
    fprintf(stderr, "%s\n", drywave_last_error());
    exit(1);
  }
}

int main(int argc, char** argv) {
  drywave_file* file;
  drywave_kernel* const* kernels;
  size_t kernelCount;
  drywave_kernel_info info = {.size = sizeof info};
  check(drywave_file_open(argc > 1 ? argv[1] : "saxpy.hsaco", &file));
  check(drywave_file_kernels(file, NULL, &kernels, &kernelCount));
  for (size_t i = 0; i < kernelCount; ++i) {
    check(drywave_kernel_get_info(kernels[i], &info));
    printf("%s for %s: %u VGPRs\n", info.name, info.target, info.vgprs);
  }

  drywave_kernel* saxpy;
  drywave_device* device;
  const drywave_device_options options = {.size = sizeof options, .target = info.target};
  check(drywave_file_find_kernel(file, NULL, "saxpy", &saxpy));
  check(drywave_device_create(&options, &device));

  const float a = 2;
  unsigned count = 1000;
  void *x, *y;
  check(drywave_allocate(device, count * sizeof(float), &x));
  check(drywave_allocate(device, count * sizeof(float), &y));
  for (unsigned i = 0; i < count; ++i) {
    ((float*)x)[i] = (float)i;
    ((float*)y)[i] = 1;
  }

  const drywave_argument arguments[] = {{&a, sizeof a}, {&x, sizeof x}, {&y, sizeof y}, {&count, sizeof count}};
  const drywave_launch_options launch = {
      .size = sizeof launch, .grid = {4}, .block = {256}, .arguments = arguments, .argument_count = 4};
  check(drywave_launch(device, saxpy, &launch, NULL));
  printf("y[999] = %g\n", ((float*)y)[999]);

  ++count; /* One too many. */
  drywave_result* result;
  drywave_fault fault = {.size = sizeof fault};
  if (drywave_launch(device, saxpy, &launch, &result) == DRYWAVE_KERNEL_FAULT) {
    check(drywave_result_get_fault(result, &fault));
    printf("thread %u of block %u faulted in %s\n", fault.thread[0], fault.block[0], fault.instruction);
  }

  drywave_result_destroy(result);
  drywave_device_destroy(device);
  drywave_file_close(file);
  return 0;
}
