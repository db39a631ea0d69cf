#ifndef __PADMAP_OMP_H
#define __PADMAP_OMP_H

/* Their sizes are the choice of the OpenMP runtime, which the target does not settle. */
typedef __padmap_unsettled omp_lock_t, omp_nest_lock_t, omp_sched_t, omp_depend_t, omp_allocator_handle_t;

#endif
