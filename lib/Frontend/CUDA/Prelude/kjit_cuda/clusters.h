//===- clusters.h - Thread block clusters -----------------------*- C++ -*-===//
#ifndef __KJIT_CUDA_CLUSTERS_H
#define __KJIT_CUDA_CLUSTERS_H

#if __CUDA_ARCH__ >= 900
#define __KJIT_CLUSTER_DIM3(NAME, REGISTER)                                    \
  __KJIT_DEVICE dim3 NAME() {                                                  \
    return {(unsigned)__nvvm_read_ptx_sreg_##REGISTER##_x(),                   \
            (unsigned)__nvvm_read_ptx_sreg_##REGISTER##_y(),                   \
            (unsigned)__nvvm_read_ptx_sreg_##REGISTER##_z()};                  \
  }
__KJIT_CLUSTER_DIM3(__clusterDim, cluster_nctaid);
__KJIT_CLUSTER_DIM3(__clusterRelativeBlockIdx, cluster_ctaid);
__KJIT_CLUSTER_DIM3(__clusterGridDimInClusters, nclusterid);
__KJIT_CLUSTER_DIM3(__clusterIdx, clusterid);

__KJIT_DEVICE unsigned __clusterDimIsSpecified() {
  return __nvvm_is_explicit_cluster();
}
__KJIT_DEVICE unsigned __clusterRelativeBlockRank() {
  return __nvvm_read_ptx_sreg_cluster_ctarank();
}
__KJIT_DEVICE unsigned __clusterSizeInBlocks() {
  return __nvvm_read_ptx_sreg_cluster_nctarank();
}

__KJIT_DEVICE unsigned __isCtaShared(const void *__p) {
  return __nvvm_isspacep_shared(__p);
}
__KJIT_DEVICE unsigned __isClusterShared(const void *__p) {
  return __nvvm_isspacep_shared_cluster(__p);
}
__KJIT_DEVICE void *__cluster_map_shared_rank(const void *__p,
                                              unsigned __rank) {
  return __nvvm_mapa((void *)__p, __rank);
}
__KJIT_DEVICE unsigned __cluster_query_shared_rank(const void *__p) {
  return __nvvm_getctarank((void *)__p);
}
__KJIT_DEVICE uint2 __cluster_map_shared_multicast(const void *__p,
                                                   unsigned __blocks) {
  return {(unsigned)__cvta_generic_to_shared(__p), __blocks};
}

__KJIT_DEVICE void __cluster_barrier_arrive() {
  __nvvm_barrier_cluster_arrive();
}
__KJIT_DEVICE void __cluster_barrier_arrive_relaxed() {
  __nvvm_barrier_cluster_arrive_relaxed();
}
__KJIT_DEVICE void __cluster_barrier_wait() { __nvvm_barrier_cluster_wait(); }
__KJIT_DEVICE void __threadfence_cluster() { __nvvm_fence_sc_cluster(); }
#endif

#endif // __KJIT_CUDA_CLUSTERS_H
