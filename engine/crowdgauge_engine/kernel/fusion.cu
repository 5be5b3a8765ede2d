// fused[n, cell] = sum over c of softmax_c(attention)[n, c, cell] * features[n, c, cell]
//
// Each input is read once. The parameters are in the order in which TensorRT passes them to an ahead-of-time
// plugin: inputs, 32-bit scalars, outputs. After a change, run `make ptx`.
//
// There is no shared memory and no warp operation, so the tests can run this very source on a CPU.

typedef unsigned short Half;
typedef unsigned long long Index;

// The network's grids are even both ways, so their cells always divide by four.
enum { CELLS_PER_THREAD = 4, CHANNELS_PER_LOAD = 8 };
// These allow a thread 64 registers, which it spends on loading ahead.
enum { THREADS_PER_BLOCK = 128, BLOCKS_PER_PROCESSOR = 8 };

template <int N>
struct alignas(sizeof(Half) * N) Vector {
    Half lane[N];
};

#ifdef __CUDACC__
// Written out, so that compiling needs no CUDA headers.
__device__ __forceinline__ float widen(Half bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
#endif

// A softmax-weighted mean of a stream of values. Weights are kept relative to the largest logit so far, so
// no exponent is positive and the divisor is at least one: finite inputs give a finite result.
struct RunningMean {
    float largest = -65504.0f;
    float weights = 0.0f;
    float sum = 0.0f;

    __device__ __forceinline__ void add(Half logit_bits, Half value_bits) {
        const float logit = widen(logit_bits);
        const bool rises = logit > largest;
        const float smaller = __expf(-fabsf(logit - largest));
        const float kept = rises ? smaller : 1.0f;
        const float weight = rises ? 1.0f : smaller;
        // Times zero is nothing, unless the logit has overflowed: then it is NaN.
        weights = weights * kept + (weight + logit * 0.0f);
        sum = sum * kept + weight * widen(value_bits);
        largest = rises ? logit : largest;
    }

    // Minus infinity must come out as NaN, since the softplus that follows would turn it into "nobody".
    __device__ __forceinline__ float result() const { return sum / weights + sum * 0.0f; }
};

__device__ __forceinline__ Index thread_index() { return Index(blockIdx.x) * blockDim.x + threadIdx.x; }

template <typename Wide>
__device__ __forceinline__ bool aligned_for(const void* pointer) {
    return Index(pointer) % sizeof(Wide) == 0;
}

// Inputs are N x C x cells, as TensorRT's linear format is. A thread takes four neighbouring cells, so for
// each channel a warp reads 256 consecutive bytes.
extern "C" __global__ void __launch_bounds__(THREADS_PER_BLOCK, BLOCKS_PER_PROCESSOR)
fuse_planar(const Half* __restrict__ attention, const Half* __restrict__ features,
            int batch, int channels, int cells, float* __restrict__ fused) {
    typedef Vector<CELLS_PER_THREAD> Loaded;
    const Index threads_per_image = (Index(cells) + CELLS_PER_THREAD - 1) / CELLS_PER_THREAD;
    const Index image = thread_index() / threads_per_image;
    const Index first = thread_index() % threads_per_image * CELLS_PER_THREAD;
    if (image >= Index(batch)) return;

    const bool vectors =
        cells % CELLS_PER_THREAD == 0 && aligned_for<Loaded>(attention) && aligned_for<Loaded>(features);
    attention += image * channels * cells + first;
    features += image * channels * cells + first;
    fused += image * cells + first;

    if (!vectors) {
        for (int lane = 0; lane < CELLS_PER_THREAD && first + lane < Index(cells); ++lane) {
            RunningMean mean;
            for (Index at = lane; at < Index(channels) * cells; at += cells) mean.add(attention[at], features[at]);
            fused[lane] = mean.result();
        }
        return;
    }

    RunningMean means[CELLS_PER_THREAD];
#pragma unroll 8
    for (int channel = 0; channel < channels; ++channel) {
        const Loaded logits = *reinterpret_cast<const Loaded*>(attention + Index(channel) * cells);
        const Loaded values = *reinterpret_cast<const Loaded*>(features + Index(channel) * cells);
#pragma unroll
        for (int lane = 0; lane < CELLS_PER_THREAD; ++lane) means[lane].add(logits.lane[lane], values.lane[lane]);
    }
#pragma unroll
    for (int lane = 0; lane < CELLS_PER_THREAD; ++lane) fused[lane] = means[lane].result();
}

// Inputs are N x cells x C, as PyTorch's channels-last tensors are. A thread takes one cell, so a warp reads
// one unbroken range, and uses every byte of each cache line that it touches.
extern "C" __global__ void __launch_bounds__(THREADS_PER_BLOCK, BLOCKS_PER_PROCESSOR)
fuse_interleaved(const Half* __restrict__ attention, const Half* __restrict__ features,
                 int batch, int channels, int cells, float* __restrict__ fused) {
    typedef Vector<CHANNELS_PER_LOAD> Loaded;
    const Index cell = thread_index();
    if (cell >= Index(batch) * cells) return;

    const bool vectors =
        channels % CHANNELS_PER_LOAD == 0 && aligned_for<Loaded>(attention) && aligned_for<Loaded>(features);
    attention += cell * channels;
    features += cell * channels;

    RunningMean mean;
    if (vectors) {
#pragma unroll 4
        for (int load = 0; load < channels / CHANNELS_PER_LOAD; ++load) {
            const Loaded logits = reinterpret_cast<const Loaded*>(attention)[load];
            const Loaded values = reinterpret_cast<const Loaded*>(features)[load];
#pragma unroll
            for (int lane = 0; lane < CHANNELS_PER_LOAD; ++lane) mean.add(logits.lane[lane], values.lane[lane]);
        }
    } else {
        for (int channel = 0; channel < channels; ++channel) mean.add(attention[channel], features[channel]);
    }
    fused[cell] = mean.result();
}
