// LLVM's image intrinsics, most of which clang has no builtin for. The operands are the channels that are wanted, the
// packed offsets, any gradients, the coordinates, any level, the descriptors, and flags that stay zero. LLVM drops an
// offset or a level of zero.
#pragma once

#include "base.h"

namespace ptx {

using Texel = Vector<F32, 4>;
using ImageWords = Vector<U32, 8>;
using SamplerWords = Vector<U32, 4>;

__device__ Texel sampleLine(U32, U32, F32, F32, ImageWords, SamplerWords, bool, U32,
                            U32) __asm("llvm.amdgcn.image.sample.l.o.1d.v4f32.f32.v8i32.v4i32");

__device__ Texel samplePlane(U32, U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                             U32) __asm("llvm.amdgcn.image.sample.l.o.2d.v4f32.f32.v8i32.v4i32");

__device__ Texel sampleVolume(U32, U32, F32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                              U32) __asm("llvm.amdgcn.image.sample.l.o.3d.v4f32.f32.v8i32.v4i32");

__device__ Texel sampleCube(U32, U32, F32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                            U32) __asm("llvm.amdgcn.image.sample.l.o.cube.v4f32.f32.v8i32.v4i32");

__device__ Texel sampleLines(U32, U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                             U32) __asm("llvm.amdgcn.image.sample.l.o.1darray.v4f32.f32.v8i32.v4i32");

__device__ Texel samplePlanes(U32, U32, F32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                              U32) __asm("llvm.amdgcn.image.sample.l.o.2darray.v4f32.f32.v8i32.v4i32");

__device__ Texel sampleLineAlong(U32, U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                 U32) __asm("llvm.amdgcn.image.sample.d.o.1d.v4f32.f32.f32.v8i32.v4i32");

__device__ Texel samplePlaneAlong(U32, U32, F32, F32, F32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                  U32) __asm("llvm.amdgcn.image.sample.d.o.2d.v4f32.f32.f32.v8i32.v4i32");

__device__ Texel sampleVolumeAlong(U32, U32, F32, F32, F32, F32, F32, F32, F32, F32, F32, ImageWords, SamplerWords,
                                   bool, U32, U32) __asm("llvm.amdgcn.image.sample.d.o.3d.v4f32.f32.f32.v8i32.v4i32");

__device__ Texel sampleLinesAlong(U32, U32, F32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                  U32) __asm("llvm.amdgcn.image.sample.d.o.1darray.v4f32.f32.f32.v8i32.v4i32");

__device__ Texel samplePlanesAlong(U32, U32, F32, F32, F32, F32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                   U32) __asm("llvm.amdgcn.image.sample.d.o.2darray.v4f32.f32.f32.v8i32.v4i32");

__device__ Texel sampleLinePlainly(U32, F32, ImageWords, SamplerWords, bool, U32,
                                   U32) __asm("llvm.amdgcn.image.sample.1d.v4f32.f32.v8i32.v4i32");

__device__ Texel samplePlanePlainly(U32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                    U32) __asm("llvm.amdgcn.image.sample.2d.v4f32.f32.v8i32.v4i32");

__device__ Texel sampleVolumePlainly(U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                     U32) __asm("llvm.amdgcn.image.sample.3d.v4f32.f32.v8i32.v4i32");

__device__ Texel sampleCubePlainly(U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                   U32) __asm("llvm.amdgcn.image.sample.cube.v4f32.f32.v8i32.v4i32");

__device__ Texel sampleLinesPlainly(U32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                    U32) __asm("llvm.amdgcn.image.sample.1darray.v4f32.f32.v8i32.v4i32");

__device__ Texel samplePlanesPlainly(U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                                     U32) __asm("llvm.amdgcn.image.sample.2darray.v4f32.f32.v8i32.v4i32");

__device__ Texel gatherPlane(U32, U32, F32, F32, ImageWords, SamplerWords, bool, U32,
                             U32) __asm("llvm.amdgcn.image.gather4.lz.o.2d.v4f32.f32.v8i32.v4i32");

__device__ Texel gatherCube(U32, U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                            U32) __asm("llvm.amdgcn.image.gather4.lz.o.cube.v4f32.f32.v8i32.v4i32");

__device__ Texel gatherPlanes(U32, U32, F32, F32, F32, ImageWords, SamplerWords, bool, U32,
                              U32) __asm("llvm.amdgcn.image.gather4.lz.o.2darray.v4f32.f32.v8i32.v4i32");

__device__ Texel loadLine(U32, U32, ImageWords, U32, U32) __asm("llvm.amdgcn.image.load.1d.v4f32.i32.v8i32");

__device__ void storeLine(Texel, U32, U32, ImageWords, U32, U32) __asm("llvm.amdgcn.image.store.1d.v4f32.i32.v8i32");

__device__ Texel loadPlane(U32, U32, U32, ImageWords, U32, U32) __asm("llvm.amdgcn.image.load.2d.v4f32.i32.v8i32");

__device__ void storePlane(Texel, U32, U32, U32, ImageWords, U32,
                           U32) __asm("llvm.amdgcn.image.store.2d.v4f32.i32.v8i32");

__device__ Texel loadVolume(U32, U32, U32, U32, ImageWords, U32,
                            U32) __asm("llvm.amdgcn.image.load.3d.v4f32.i32.v8i32");

__device__ void storeVolume(Texel, U32, U32, U32, U32, ImageWords, U32,
                            U32) __asm("llvm.amdgcn.image.store.3d.v4f32.i32.v8i32");

__device__ Texel loadLines(U32, U32, U32, ImageWords, U32, U32) __asm("llvm.amdgcn.image.load.1darray.v4f32.i32.v8i32");

__device__ void storeLines(Texel, U32, U32, U32, ImageWords, U32,
                           U32) __asm("llvm.amdgcn.image.store.1darray.v4f32.i32.v8i32");

__device__ Texel loadPlanes(U32, U32, U32, U32, ImageWords, U32,
                            U32) __asm("llvm.amdgcn.image.load.2darray.v4f32.i32.v8i32");

__device__ void storePlanes(Texel, U32, U32, U32, U32, ImageWords, U32,
                            U32) __asm("llvm.amdgcn.image.store.2darray.v4f32.i32.v8i32");

__device__ U32 swapInLine(U32, U32, U32, ImageWords, U32,
                          U32) __asm("llvm.amdgcn.image.atomic.cmpswap.1d.i32.i32.v8i32");

__device__ U64 swapInLine(U64, U64, U32, ImageWords, U32,
                          U32) __asm("llvm.amdgcn.image.atomic.cmpswap.1d.i64.i32.v8i32");

__device__ U32 swapInPlane(U32, U32, U32, U32, ImageWords, U32,
                           U32) __asm("llvm.amdgcn.image.atomic.cmpswap.2d.i32.i32.v8i32");

__device__ U64 swapInPlane(U64, U64, U32, U32, ImageWords, U32,
                           U32) __asm("llvm.amdgcn.image.atomic.cmpswap.2d.i64.i32.v8i32");

__device__ U32 swapInVolume(U32, U32, U32, U32, U32, ImageWords, U32,
                            U32) __asm("llvm.amdgcn.image.atomic.cmpswap.3d.i32.i32.v8i32");

__device__ U64 swapInVolume(U64, U64, U32, U32, U32, ImageWords, U32,
                            U32) __asm("llvm.amdgcn.image.atomic.cmpswap.3d.i64.i32.v8i32");

__device__ Texel loadRecord(SamplerWords, U32, U32, U32, U32) __asm("llvm.amdgcn.struct.buffer.load.format.v4f32");

} // namespace ptx
