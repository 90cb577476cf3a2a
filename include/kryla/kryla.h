/* Kryla: sparse linear solvers for any OpenCL device. This includes all topics but opencl.h. */
#ifndef KRYLA_H
#define KRYLA_H

#include "kryla/algebra.h"
#include "kryla/array.h"
#include "kryla/atomic.h"
#include "kryla/base.h"
#include "kryla/context.h"
#include "kryla/dense.h"
#include "kryla/eigen.h"
#include "kryla/factors.h"
#include "kryla/graph.h"
#include "kryla/io.h"
#include "kryla/kernel.h"
#include "kryla/kronecker.h"
#include "kryla/matrix.h"
#include "kryla/multigrid.h"
#include "kryla/operator.h"
#include "kryla/scatter.h"
#include "kryla/solver.h"
#include "kryla/team.h"
#include "kryla/vector.h"

#endif
