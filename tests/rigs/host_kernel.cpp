// Just enough of CUDA to run fusion.cu on a CPU, one thread after another.
#include <cmath>
#include <cstring>

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __expf expf

static struct { unsigned x; } blockIdx, blockDim, threadIdx;

static float widen(unsigned short bits) {
    _Float16 value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

#include "fusion.cu"

extern "C" int threads_per_block() { return THREADS_PER_BLOCK; }

extern "C" void launch(decltype(&fuse_planar) entry, unsigned blocks, unsigned threads, const Half* attention,
                       const Half* features, int batch, int channels, int cells, float* fused) {
    blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x)
        for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
            entry(attention, features, batch, channels, cells, fused);
}
