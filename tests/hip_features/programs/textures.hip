#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#include "../../end_to_end/programs/expect.h"
#include "newer_calls.h"

#include <numeric>
#include <vector>

enum Shape { Buffer, Line, Plane, Volume, Layers };

__global__ void sample(float* result, hipTextureObject_t texture, Shape shape, float x, float y, float z) {
  if (shape == Buffer)
    *result = tex1Dfetch<float>(texture, x);
  else if (shape == Line)
    *result = tex1D<float>(texture, x);
  else if (shape == Plane)
    *result = tex2D<float>(texture, x, y);
  else if (shape == Volume)
    *result = tex3D<float>(texture, x, y, z);
  else
    *result = tex2DLayered<float>(texture, x, y, z);
}

__global__ void swapChannels(hipSurfaceObject_t surface) {
  float2 texel;
  surf2Dread(&texel, surface, threadIdx.x * sizeof texel, threadIdx.y);
  surf2Dwrite(make_float2(texel.y, texel.x), surface, threadIdx.x * sizeof texel, threadIdx.y);
}

texture<float, 2> reference;
__global__ void sampleReference(float* result, float x, float y) { *result = tex2D(reference, x, y); }

const hipChannelFormatDesc floats = hipCreateChannelDesc<float>();
float* result;

float read(hipTextureObject_t texture, Shape shape, float x, float y = 0, float z = 0) {
  sample<<<1, 1>>>(result, texture, shape, x, y, z);
  expect(hipDeviceSynchronize());
  return *result;
}

template <typename T = float>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

/// Its texels count up from one.
hipArray_t countingArray(size_t width, size_t height, size_t depth, unsigned flags = 0) {
  hipArray_t array;
  expect(hipMalloc3DArray(&array, &floats, {width, height, depth}, flags));
  const hipExtent size{width, std::max<size_t>(height, 1), std::max<size_t>(depth, 1)};
  std::vector<float> texels = counting(size.width * size.height * size.depth);
  const hipMemcpy3DParms copy{.srcPtr = {texels.data(), width * 4, width, size.height},
                              .dstArray = array,
                              .extent = size,
                              .kind = hipMemcpyHostToDevice};
  expect(hipMemcpy3D(&copy));
  return array;
}

hipResourceDesc resourceOf(hipArray_t array) { return {hipResourceTypeArray, {.array = {array}}}; }

hipTextureObject_t textureOf(const hipResourceDesc& resource, const hipTextureDesc& sampling = {}) {
  hipTextureObject_t texture;
  expect(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

void shapes() {
  expect(read(textureOf(resourceOf(countingArray(5, 0, 0))), Line, 3.9) == 4);
  expect(read(textureOf(resourceOf(countingArray(5, 3, 0))), Plane, 1, 2) == 12);
  expect(read(textureOf(resourceOf(countingArray(5, 3, 4))), Volume, 1, 2, 3) == 57);
  expect(read(textureOf(resourceOf(countingArray(5, 3, 4, hipArrayLayered))), Layers, 4, 0, 2) == 35);

  float* memory = shared<float>(256);
  std::iota(memory, memory + 256, 1);
  const hipTextureObject_t buffer = textureOf({hipResourceTypeLinear, {.linear = {memory, floats, 400}}});
  expect(read(buffer, Buffer, 99) == 100 && read(buffer, Buffer, 100) == 0);
  expect(read(textureOf({hipResourceTypePitch2D, {.pitch2D = {memory, floats, 3, 2, 512}}}), Plane, 9, 1) == 131);
  expect(hipDestroyTextureObject(buffer));
  expect(hipDestroyTextureObject(buffer), hipErrorInvalidValue);

  hipTextureObject_t texture;
  const hipTextureDesc sampling{};
  for (const hipResourceDesc& bad : {hipResourceDesc{hipResourceTypeLinear, {.linear = {memory + 1, floats, 4}}},
                                     hipResourceDesc{hipResourceTypeLinear, {.linear = {memory, floats, 1028}}},
                                     hipResourceDesc{hipResourceTypePitch2D, {.pitch2D = {memory, floats, 3, 2, 12}}}})
    expect(hipCreateTextureObject(&texture, &bad, &sampling, nullptr), hipErrorInvalidValue);
}

void sampling() {
  const hipResourceDesc plane = resourceOf(countingArray(4, 2, 0));
  const auto normalized = [&](hipTextureAddressMode mode) {
    return read(textureOf(plane, {.addressMode = {mode, mode}, .normalizedCoords = 1}), Plane, 1.3, 0.6);
  };
  expect(normalized(hipAddressModeWrap) == 6 && normalized(hipAddressModeMirror) == 7);
  expect(normalized(hipAddressModeClamp) == 8 && normalized(hipAddressModeBorder) == 0);
  expect(read(textureOf(plane, {.filterMode = hipFilterModeLinear}), Plane, 1.25, 1) == 3.75);

  hipArray_t bytes;
  const hipChannelFormatDesc format = hipCreateChannelDesc<unsigned char>();
  expect(hipMallocArray(&bytes, &format, 60));
  expect(hipMemcpyHtoA(bytes, 0, counting<uint8_t>(60).data(), 60));
  expect(read(textureOf(resourceOf(bytes), {.readMode = hipReadModeNormalizedFloat}), Line, 50) == 0.2F);
}

void copies() {
  hipArray_t array = countingArray(5, 3, 0);
  std::vector<float> texels(8);
  expect(hipMemcpyFromArray(texels.data(), array, 3 * 4, 0, 8 * 4, hipMemcpyDeviceToHost));
  expect(texels == std::vector<float>{4, 5, 6, 7, 8, 9, 10, 11});
  expect(hipMemcpy2DFromArray(texels.data(), 4 * 4, array, 4, 1, 2 * 4, 2, hipMemcpyDeviceToHost));
  expect(texels == std::vector<float>{7, 8, 6, 7, 12, 13, 10, 11});
  // Rows are padded, but the padding is out of bounds.
  expect(hipMemcpy2DToArray(array, 4, 0, texels.data(), 20, 20, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  expect(hipFreeArray(array));
  expect(hipMemcpyAtoH(texels.data(), array, 0, 4), hipErrorInvalidValue);

  hipMipmappedArray_t mipmapped;
  expect(hipMallocMipmappedArray(&mipmapped, &floats, {20, 4, 0}, 5, 0));
  expect(hipGetMipmappedArrayLevel(&array, mipmapped, 3));
  expect(hipMemcpyHtoA(array, 0, texels.data(), 8));
  expect(hipMemcpyHtoA(array, 0, texels.data(), 12), hipErrorInvalidValue);
  expect(read(textureOf(resourceOf(array)), Plane, 9, 9) == 8);
  expect(hipFreeMipmappedArray(mipmapped));
}

void surfaces() {
  hipArray_t array;
  const hipChannelFormatDesc format = hipCreateChannelDesc<float2>();
  expect(hipMallocArray(&array, &format, 2, 2, hipArraySurfaceLoadStore));
  std::vector<float> channels = counting(8);
  expect(hipMemcpyToArray(array, 0, 0, channels.data(), 32, hipMemcpyHostToDevice));
  hipSurfaceObject_t surface;
  const hipResourceDesc resource = resourceOf(array);
  expect(hipCreateSurfaceObject(&surface, &resource));
  swapChannels<<<1, dim3(3, 2)>>>(surface);
  expect(hipDestroySurfaceObject(surface));
  expect(hipMemcpyFromArray(channels.data(), array, 0, 0, 32, hipMemcpyDeviceToHost));
  expect(channels == std::vector<float>{2, 1, 4, 3, 6, 5, 8, 7});
}

void references() {
  const auto readReference = [] {
    sampleReference<<<1, 1>>>(result, 1, 1.5);
    expect(hipDeviceSynchronize());
    return *result;
  };
  expect(hipBindTextureToArray(reference, countingArray(4, 2, 0)));
  expect(readReference() == 6);
  reference.filterMode = hipFilterModeLinear;
  expect(hipBindTextureToArray(reference, countingArray(10, 2, 0)));
  expect(readReference() == 11.5);
  expect(hipUnbindTexture(reference));
}

void arraysAreToldApart() {
  const hipArray_t array = countingArray(1, 0, 0);
  hipMemoryType type;
  expect(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, array));
  expect(type == hipMemoryTypeArray);

  hipGraph_t graph;
  hipGraphNode_t node;
  const hipMemcpy3DParms copy{.srcPtr = {result, 4, 1, 1}, .dstArray = array, .extent = {1, 1, 1}};
  expect(hipGraphCreate(&graph, 0));
  expect(hipGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
  expect(printDot(graph, "array.dot", 0));
}

int main() {
  int hasImages = 0;
  expect(hipDeviceGetAttribute(&hasImages, hipDeviceAttributeImageSupport, 0));
  expect(hasImages == 1);
  result = shared<float>();
  shapes();
  sampling();
  copies();
  surfaces();
  references();
  arraysAreToldApart();
}
