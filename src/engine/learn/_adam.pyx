"""AdamW in one pass over the weights. In NumPy its dozen passes would take as long as the gradient."""
from libc.math cimport sqrt, sqrtf

from engine._platform.buffer cimport contents

cdef double MOMENTUM = 0.9, VARIANCE_MOMENTUM = 0.995, WEIGHT_DECAY = 0.01


def step(weights, gradients, means, variances, limits, int number, double rate):
    """Takes the step of that number, from 1. Each weight stays within its limit."""
    cdef size_t index, total = len(weights)
    cdef float* weight = <float*>contents(weights, total * sizeof(float), True)
    cdef float* mean = <float*>contents(means, total * sizeof(float), True)
    cdef float* variance = <float*>contents(variances, total * sizeof(float), True)
    cdef const float* gradient = <float*>contents(gradients, total * sizeof(float), False)
    cdef const float* limit = <float*>contents(limits, total * sizeof(float), False)
    cdef float stride = rate * sqrt(1 - VARIANCE_MOMENTUM**number) / (1 - MOMENTUM**number)
    cdef float keep = 1 - rate * WEIGHT_DECAY, mean_share = 1 - MOMENTUM, variance_share = 1 - VARIANCE_MOMENTUM
    cdef float moved
    with nogil:
        for index in range(total):
            mean[index] += mean_share * (gradient[index] - mean[index])
            variance[index] += variance_share * (gradient[index] * gradient[index] - variance[index])
            moved = keep * weight[index] - stride * mean[index] / (sqrtf(variance[index]) + <float>1e-4)
            weight[index] = max(-limit[index], min(moved, limit[index]))
