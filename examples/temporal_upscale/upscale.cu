// Temporal upscaling: each frame is rendered small and with a different offset within the pixel, and is blended into
// the large image of the frames before. This file stands for a vendor's source, which a porter never sees.

struct Colour {
  float luma, orange, green;
};

__device__ Colour fromRgb(float4 rgb) {
  return {rgb.x / 4 + rgb.y / 2 + rgb.z / 4, rgb.x / 2 - rgb.z / 2, rgb.y / 2 - rgb.x / 4 - rgb.z / 4};
}

__device__ unsigned toByte(float channel) { return __float2uint_rn(__saturatef(channel) * 255); }

__device__ unsigned packRgba(Colour colour) {
  const float rest = colour.luma - colour.green;
  return toByte(rest + colour.orange) | toByte(colour.luma + colour.green) << 8 | toByte(rest - colour.orange) << 16 |
         0xff000000;
}

template <typename Function, typename... Colours>
__device__ Colour eachChannel(Function function, Colours... colours) {
  return {function(colours.luma...), function(colours.orange...), function(colours.green...)};
}

/// The motion of the nearest of the four texels around a corner, so that an edge moves with what is in front.
__device__ float2 motionAt(cudaTextureObject_t depth, cudaTextureObject_t motion, float x, float y) {
  const float4 depths = tex2Dgather<float4>(depth, x, y);
  const float nearest = fminf(fminf(depths.x, depths.y), fminf(depths.z, depths.w));
  const bool right = nearest == depths.y || nearest == depths.z, below = nearest == depths.x || nearest == depths.y;
  const float2 stored = tex2D<float2>(motion, x + (right ? 0.5f : -0.5f), y + (below ? 0.5f : -0.5f));
  return {(stored.x - 0.5f) * 8, (stored.y - 0.5f) * 8};
}

/// `colour`, `depth` and `motion` are half as wide and high as `history` and `output`. Motion is in pixels of the
/// output, from -4 to 4, and is stored from 0 to 1.
extern "C" __global__ void upscale(cudaTextureObject_t colour, cudaTextureObject_t depth, cudaTextureObject_t motion,
                                   cudaTextureObject_t history, cudaSurfaceObject_t output, int width, int height,
                                   float jitterX, float jitterY, float blend) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height)
    return;
  const float x = (column + 0.5f) / 2 + jitterX, y = (row + 0.5f) / 2 + jitterY;

  Colour sum{}, least{1, 1, 1}, most{-1, -1, -1};
  float weights = 0;
  for (int i = 0; i < 9; ++i) {
    const float sampleX = floorf(x) + (i % 3 - 0.5f), sampleY = floorf(y) + (i / 3 - 0.5f);
    const float weight = __expf(-2.29f * ((sampleX - x) * (sampleX - x) + (sampleY - y) * (sampleY - y)));
    const Colour sample = fromRgb(tex2D<float4>(colour, sampleX, sampleY));
    sum = eachChannel([=](float total, float value) { return total + weight * value; }, sum, sample);
    least = eachChannel([](float a, float b) { return fminf(a, b); }, least, sample);
    most = eachChannel([](float a, float b) { return fmaxf(a, b); }, most, sample);
    weights += weight;
  }

  const float2 moved = motionAt(depth, motion, rintf(x), rintf(y));
  const Colour before =
      fromRgb(tex2D<float4>(history, (column + 0.5f - moved.x) / width, (row + 0.5f - moved.y) / height));
  // A colour that nothing nearby has now belongs to something that is gone.
  const auto mix = [=](float total, float old, float low, float high) {
    return blend * __fdividef(total, weights) + (1 - blend) * fminf(fmaxf(old, low), high);
  };
  surf2Dwrite(packRgba(eachChannel(mix, sum, before, least, most)), output, column * 4, row);
}
