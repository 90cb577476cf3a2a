"""The C API for ctypes. Written by ./dev bindings from include/kryla/. Do not edit."""

from ctypes import (  # noqa: F401
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_void_p,
)
from typing import Any

# fmt: off
KRYLA_OK = 0
KRYLA_NOT_CONVERGED = 1
KRYLA_BAD_ARGUMENT = 2
KRYLA_BAD_OPTION = 3
KRYLA_BAD_SIZE = 4
KRYLA_BAD_FILE = 5
KRYLA_NOT_FINITE = 6
KRYLA_ZERO_PIVOT = 7
KRYLA_TOO_LARGE = 8
KRYLA_UNSUPPORTED = 9
KRYLA_NO_DEVICE = 10
KRYLA_NO_FP64 = 11
KRYLA_NO_MEMORY = 12
KRYLA_BUILD_FAILED = 13
KRYLA_DEVICE_FAILED = 14
KRYLA_WRITE_FAILED = 15
KRYLA_CALLBACK_FAILED = 16
KRYLA_TEAM_FAILED = 17
KRYLA_F64 = 0
KRYLA_F32 = 1
KRYLA_C128 = 2
KRYLA_C64 = 3
KRYLA_INT32 = 0
KRYLA_INT64 = 1
KRYLA_PLAIN = 0
KRYLA_TRANSPOSE = 1
KRYLA_ADJOINT = 2
KRYLA_OF_SOLVER = 0
KRYLA_OF_MATRIX = 1
KRYLA_OF_CONTEXT = 2
KRYLA_COLUMN_MAJOR = 0
KRYLA_ROW_MAJOR = 1
KRYLA_SYMMETRIC = 1
KRYLA_HERMITIAN = 2
KRYLA_FULL_DIAGONAL = 4
KRYLA_DEFINITE_DIAGONAL = 8
KRYLA_FUSED_SHIFT = 1
KRYLA_FUSED_SCALE = 2
KRYLA_FUSED_ADD = 4
KRYLA_FUSED_CHAIN = 8
KRYLA_FUSED_DOT_YY = 16
KRYLA_FUSED_DOT_XY = 32
KRYLA_FUSED_DOT_XX = 64
KRYLA_REASON_NONE = 0
KRYLA_REASON_CONVERGED = 1
KRYLA_REASON_MAXIT = 2
KRYLA_REASON_BREAKDOWN = 3
KRYLA_REASON_STAGNATED = 4
KRYLA_REASON_STOPPED = 5
KRYLA_MAX_TERMS = 4
KRYLA_CONJUGATE = 0
KRYLA_REAL_PART = 1
KRYLA_IMAGINARY_PART = 2
KRYLA_MODULUS = 3
KRYLA_SQUARED_MODULUS = 4
KRYLA_RECIPROCAL = 5
KRYLA_DOT = 0
KRYLA_DOT_UNCONJUGATED = 1
KRYLA_SUM = 2
KRYLA_NORM_1 = 3
KRYLA_NORM_2 = 4
KRYLA_NORM_MAX = 5
KRYLA_MERGE_SET = 0
KRYLA_MERGE_ADD = 1
KRYLA_MERGE_SUBTRACT = 2
KRYLA_MERGE_MULTIPLY = 3
KRYLA_MERGE_DIVIDE = 4
KRYLA_MERGE_MAX = 5
KRYLA_MERGE_MIN = 6
KRYLA_AUTO = -1
KRYLA_MAX_ORDER = 12
KRYLA_MAX_SPLINES = 4000
KRYLA_MAX_LEVELS = 64
KRYLA_MAX_L = 40
KRYLA_LOWEST = 0
KRYLA_HIGHEST = 1
KRYLA_NEAREST = 2
KRYLA_ILU0 = 0
KRYLA_DILU = 1
KRYLA_IC0 = 2
KRYLA_IC0_SYMMETRIC = 3
KRYLA_TRIL = 4
KRYLA_TRIU = 5
KRYLA_TRIL_UNIT = 6
KRYLA_TRIU_UNIT = 7
KRYLA_BOTH = 0
KRYLA_ONLY_L = 1
KRYLA_ONLY_U = 2
KRYLA_BY_ROWS = 0
KRYLA_BY_BLOCKS = 1
KRYLA_BY_COLUMN_BLOCKS = 2
KRYLA_VALUE = 0
KRYLA_READ = 1
KRYLA_WRITE = 2
KRYLA_UPDATE = 3
KRYLA_COEFFICIENT = 4
KRYLA_GATE = 5
KRYLA_BAND_GENERAL = 0
KRYLA_BAND_UPPER = 1
KRYLA_BAND_LOWER = 2
KRYLA_BAND_ROWS = 3
KRYLA_MAX_N = 8
KRYLA_STATES = 36
KRYLA_MAX_WAVES = 100000
KRYLA_MOMENTUM = 0
KRYLA_ELECTRONVOLTS = 1
KRYLA_TOTAL_ENERGY = 2
KRYLA_WAVE_PENDING = 0
KRYLA_WAVE_SOLVED = 1
KRYLA_WAVE_RESTORED = 2
KRYLA_WAVE_FAILED = 3


class kryla_complex(Structure):
    _fields_ = [
        ("re", c_double), ("im", c_double),
    ]


class kryla_error(Structure):
    _fields_ = [
        ("status", c_int), ("message", c_char * 2048),
    ]


class kryla_option_info(Structure):
    _fields_ = [
        ("name", c_char_p), ("values", c_char_p), ("preset", c_char_p), ("help", c_char_p),
        ("scope", c_int),
    ]


class kryla_device_info(Structure):
    _fields_ = [
        ("name", c_char * 256), ("vendor", c_char * 128), ("platform", c_char * 128),
        ("driver", c_char * 128), ("index", c_int), ("is_gpu", c_int), ("has_fp64", c_int),
        ("is_default", c_int), ("compute_units", c_int), ("memory", c_int64),
        ("largest_buffer", c_int64),
    ]


class kryla_statistics(Structure):
    _fields_ = [
        ("programs_built", c_int64), ("programs_loaded", c_int64), ("launches", c_int64),
        ("events", c_int64), ("bytes_moved", c_int64), ("memory_in_use", c_int64),
        ("memory_peak", c_int64), ("memory_pooled", c_int64), ("opencl_objects", c_int64),
        ("compile_seconds", c_double), ("upload_seconds", c_double),
    ]


class kryla_shape(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("leading", c_int64), ("layout", c_int),
        ("type", c_int),
    ]


class kryla_scalar(Structure):
    _fields_ = [
        ("re", c_double), ("im", c_double), ("device", c_void_p),
    ]


class kryla_operator_info(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("type", c_int), ("properties", c_int),
        ("kind", c_char_p),
    ]


class kryla_fused(Structure):
    _fields_ = [
        ("steps", c_int), ("transpose", c_int), ("alpha", kryla_scalar), ("beta", kryla_scalar),
        ("gamma", kryla_scalar), ("delta", kryla_scalar), ("eta", kryla_scalar), ("z", c_void_p),
        ("dots", c_void_p),
    ]


class kryla_callbacks(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("type", c_int), ("properties", c_int),
        ("on_device", c_void_p), ("on_host", c_void_p), ("release", c_void_p), ("user", c_void_p),
    ]


class kryla_csr(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("row_start", c_void_p), ("col", c_void_p),
        ("values", c_void_p), ("type", c_int), ("index_type", c_int), ("base", c_int),
        ("block", c_int), ("column_major_blocks", c_int),
    ]


class kryla_triplets(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("count", c_int64), ("row", c_void_p),
        ("col", c_void_p), ("values", c_void_p), ("type", c_int), ("index_type", c_int),
        ("base", c_int),
    ]


class kryla_diagonals(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("count", c_int64), ("offsets", c_void_p),
        ("values", c_void_p), ("type", c_int), ("nspline", c_int), ("order", c_int),
    ]


class kryla_matrix_info(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("nnz", c_int64), ("longest_row", c_int64),
        ("bandwidth", c_int64), ("diagonals", c_int64), ("long_rows", c_int64), ("bytes", c_int64),
        ("map_bytes", c_int64), ("type", c_int), ("properties", c_int), ("block", c_int),
        ("format", c_char_p), ("chunk", c_int), ("sigma", c_int), ("half_stored", c_int),
        ("short_columns", c_int), ("table_size", c_int), ("stencils", c_int),
    ]


class kryla_report(Structure):
    _fields_ = [
        ("converged", c_int), ("reason", c_int), ("iterations", c_int64), ("residual", c_double),
        ("solver", c_char * 16), ("precond", c_char * 16), ("format", c_char * 16),
        ("attempts", c_char * 1024), ("compile_seconds", c_double), ("upload_seconds", c_double),
        ("setup_seconds", c_double), ("solve_seconds", c_double),
    ]


class kryla_term(Structure):
    _fields_ = [
        ("a", kryla_scalar), ("x", c_void_p), ("times", c_void_p),
    ]


class kryla_grid(Structure):
    _fields_ = [
        ("text", c_char_p), ("order", c_int), ("theta", c_double),
    ]


class kryla_splines_info(Structure):
    _fields_ = [
        ("count", c_int), ("order", c_int), ("cells", c_int), ("real_cells", c_int),
        ("R0", c_double), ("widest_cell", c_double), ("breakpoints", POINTER(kryla_complex)),
    ]


class kryla_radial_operator(Structure):
    _fields_ = [
        ("kinetic", c_double), ("strength", c_double), ("power", c_int), ("potential", c_void_p),
        ("user", c_void_p),
    ]


class kryla_angular_block(Structure):
    _fields_ = [
        ("l1", c_int), ("l2", c_int),
    ]


class kryla_atom_options(Structure):
    _fields_ = [
        ("grid", kryla_grid), ("Z", c_double), ("max_l", c_int), ("potential", c_void_p),
        ("user", c_void_p),
    ]


class kryla_pair_weights(Structure):
    _fields_ = [
        ("overlap", c_double), ("one_electron", c_double), ("repulsion", c_double),
    ]


class kryla_symmetry(Structure):
    _fields_ = [
        ("L", c_int), ("Pi", c_int), ("nL", c_int),
    ]


class kryla_pair_info(Structure):
    _fields_ = [
        ("nspline", c_int), ("block_count", c_int), ("blocks", POINTER(kryla_angular_block)),
        ("unknowns", c_int64), ("packed", c_int64 * 2), ("type", c_int),
    ]


class kryla_levels_options(Structure):
    _fields_ = [
        ("grid", kryla_grid), ("Z", c_double), ("L", c_int), ("Pi", c_int), ("spin", c_int),
        ("nL", c_int), ("root", c_int), ("count", c_int), ("is_resonance", c_int),
        ("target", kryla_complex), ("tol", c_double), ("maxit", c_int), ("monitor", c_void_p),
        ("user", c_void_p),
    ]


class kryla_level(Structure):
    _fields_ = [
        ("energy", c_double), ("width", c_double),
    ]


class kryla_levels_report(Structure):
    _fields_ = [
        ("grid", c_char * 128), ("nL", c_int), ("nspline", c_int), ("block_count", c_int),
        ("iterations", c_int), ("unknowns", c_int64), ("threshold", c_double),
        ("residual", c_double), ("seconds", c_double),
    ]


class kryla_gemm(Structure):
    _fields_ = [
        ("transpose_a", c_int), ("transpose_b", c_int), ("alpha", kryla_scalar),
        ("beta", kryla_scalar), ("batches", c_int64), ("stride_a", c_int64), ("stride_b", c_int64),
        ("stride_c", c_int64),
    ]


class kryla_eigenproblem(Structure):
    _fields_ = [
        ("A", c_void_p), ("B", c_void_p), ("preconditioner", c_void_p), ("projector", c_void_p),
        ("start", c_void_p), ("count", c_int), ("which", c_int), ("target", kryla_complex),
        ("tol", c_double), ("atol", c_double), ("maxit", c_int), ("basis", c_int),
        ("monitor", c_void_p), ("user", c_void_p),
    ]


class kryla_eigen_report(Structure):
    _fields_ = [
        ("converged_count", c_int), ("iterations", c_int), ("products", c_int64),
        ("residual", c_double), ("seconds", c_double),
    ]


class kryla_factors_info(Structure):
    _fields_ = [
        ("missing_diagonal", c_int64), ("zero_pivot", c_int64), ("levels", c_int64),
        ("bytes", c_int64), ("block", c_int), ("colored", c_int),
    ]


class kryla_sparse(Structure):
    _fields_ = [
        ("csr", kryla_csr), ("nnz", c_int64), ("block", c_int),
    ]


class kryla_dense(Structure):
    _fields_ = [
        ("rows", c_int64), ("cols", c_int64), ("values", c_void_p), ("type", c_int),
    ]


class kryla_model_info(Structure):
    _fields_ = [
        ("name", c_char_p), ("help", c_char_p),
    ]


class kryla_macro(Structure):
    _fields_ = [
        ("name", c_char_p), ("value", c_char_p),
    ]


class kryla_kernel_source(Structure):
    _fields_ = [
        ("text", c_char_p), ("name", c_char_p), ("type", c_int), ("macros", POINTER(kryla_macro)),
        ("macro_count", c_int), ("file", c_char_p),
    ]


class kryla_kernel_info(Structure):
    _fields_ = [
        ("group_size", c_int), ("largest_group", c_int), ("busy_groups", c_int),
        ("local_memory", c_int),
    ]


class kryla_argument(Structure):
    _fields_ = [
        ("kind", c_int), ("vector", c_void_p), ("array", c_void_p), ("value", c_void_p),
        ("size", c_int64), ("scalar", kryla_scalar),
    ]


class kryla_launch(Structure):
    _fields_ = [
        ("items", c_int64), ("groups", c_int64), ("group_size", c_int), ("label", c_char_p),
    ]


class kryla_band(Structure):
    _fields_ = [
        ("size", c_int64), ("lower", c_int), ("upper", c_int), ("leading", c_int64),
        ("storage", c_int), ("type", c_int), ("values", c_void_p),
    ]


class kryla_kronecker_term(Structure):
    _fields_ = [
        ("coefficient", kryla_complex), ("left", c_int), ("right", c_int), ("row", c_int),
        ("col", c_int),
    ]


class kryla_kronecker_sum(Structure):
    _fields_ = [
        ("factors", POINTER(kryla_band)), ("factor_count", c_int),
        ("terms", POINTER(kryla_kronecker_term)), ("term_count", c_int), ("block_count", c_int),
        ("type", c_int),
    ]


class kryla_block_term(Structure):
    _fields_ = [
        ("coefficient", kryla_complex), ("A", c_void_p), ("row", c_int), ("col", c_int),
    ]


class kryla_pencil(Structure):
    _fields_ = [
        ("H", kryla_band), ("S", kryla_band),
    ]


class kryla_eigenbasis(Structure):
    _fields_ = [
        ("size", c_int64), ("is_real", c_int), ("values", POINTER(kryla_complex)),
        ("vectors", POINTER(kryla_complex)),
    ]


class kryla_pencil_pair(Structure):
    _fields_ = [
        ("left", c_int), ("right", c_int),
    ]


class kryla_kronecker_inverse(Structure):
    _fields_ = [
        ("bases", c_void_p), ("pairs", POINTER(kryla_pencil_pair)), ("block_count", c_int),
        ("shift", kryla_complex), ("exchange", c_int), ("type", c_int),
    ]


class kryla_scatter_options(Structure):
    _fields_ = [
        ("grid", kryla_grid), ("energies", c_void_p), ("L", c_void_p), ("targets", c_void_p),
        ("energy_count", c_int), ("L_count", c_int), ("target_count", c_int), ("unit", c_int),
        ("spins", c_int), ("parities", c_int), ("nL", c_int), ("nmax", c_int), ("tol", c_double),
        ("maxit", c_int), ("hex_file", c_char_p), ("save", c_char_p), ("shard", c_int),
        ("shard_count", c_int),
    ]


class kryla_amplitude(Structure):
    _fields_ = [
        ("l_in", c_int), ("state", c_int), ("l_out", c_int), ("T", kryla_complex),
    ]


class kryla_collision(Structure):
    _fields_ = [
        ("target", c_int), ("k", c_double), ("electronvolts", c_double), ("total_energy", c_double),
    ]


class kryla_cross_sections(Structure):
    _fields_ = [
        ("sigma", c_double * KRYLA_STATES), ("total", c_double), ("ionisation", c_double),
        ("accuracy", c_double),
    ]


class kryla_wave(Structure):
    _fields_ = [
        ("collision", kryla_collision), ("L", c_int), ("Pi", c_int), ("spin", c_int),
        ("status", c_int), ("iterations", c_int), ("amplitude_count", c_int), ("unknowns", c_int64),
        ("residual", c_double), ("solve_seconds", c_double), ("phase", c_double),
        ("cross", kryla_cross_sections), ("amplitudes", POINTER(kryla_amplitude)),
    ]


class kryla_wave_sum(Structure):
    _fields_ = [
        ("collision", kryla_collision), ("first_wave", c_int), ("wave_count", c_int),
        ("is_complete", c_int), ("cross", kryla_cross_sections), ("last_L_share", c_double),
    ]


class kryla_sweep_info(Structure):
    _fields_ = [
        ("grid", kryla_grid), ("nL", c_int), ("nmax", c_int), ("nspline", c_int),
        ("wave_count", c_int), ("sum_count", c_int), ("waves", POINTER(kryla_wave)),
        ("sums", POINTER(kryla_wave_sum)), ("setup_seconds", c_double), ("solve_seconds", c_double),
    ]


class kryla_host_call(Structure):
    _fields_ = [
        ("function", c_void_p), ("user", c_void_p), ("in", c_void_p), ("out", c_void_p),
        ("type", c_int), ("label", c_char_p),
    ]


class kryla_halo(Structure):
    _fields_ = [
        ("sent_count", c_int64), ("sent_rows", c_void_p), ("boundary", c_void_p),
        ("boundary_rows", c_void_p), ("exchange", c_void_p), ("user", c_void_p), ("type", c_int),
        ("properties", c_int),
    ]


class kryla_team(Structure):
    _fields_ = [
        ("sum", c_void_p), ("user", c_void_p), ("rows", c_int64),
    ]


kryla_log_function = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
kryla_monitor = CFUNCTYPE(c_int, c_void_p, c_int64, c_double)
kryla_radial_function = CFUNCTYPE(None, c_void_p, POINTER(kryla_complex), POINTER(kryla_complex))
kryla_wave_monitor = CFUNCTYPE(c_int, c_void_p, POINTER(kryla_wave), c_int)

# The type of each function's result, then those of its parameters.
SIGNATURES: dict[str, list[Any]] = {
    "kryla_version": [c_char_p],
    "kryla_status_name": [c_char_p, c_int],
    "kryla_type_size": [c_int, c_int],
    "kryla_parallel_for": [None, c_int64, c_void_p, c_void_p],
    "kryla_option": [POINTER(kryla_option_info), c_int],
    "kryla_options_check": [c_int, c_char_p, POINTER(kryla_error)],
    "kryla_devices": [
        c_int, c_char_p, POINTER(kryla_device_info), c_int, c_void_p, POINTER(kryla_error),
    ],
    "kryla_context_create": [c_int, c_char_p, c_void_p],
    "kryla_context_destroy": [None, c_void_p],
    "kryla_last_error": [c_char_p, c_void_p],
    "kryla_set_error": [c_int, c_void_p, c_int, c_char_p],
    "kryla_context_device": [c_int, c_void_p, POINTER(kryla_device_info)],
    "kryla_context_traits": [c_char_p, c_void_p],
    "kryla_context_store_traits": [c_int, c_void_p, c_char_p],
    "kryla_context_notice": [c_char_p, c_void_p],
    "kryla_context_statistics": [c_int, c_void_p, POINTER(kryla_statistics)],
    "kryla_context_finish": [c_int, c_void_p],
    "kryla_context_trim": [c_int, c_void_p],
    "kryla_context_set_log": [c_int, c_void_p, c_int, c_void_p, c_void_p],
    "kryla_vector_create": [c_int, c_void_p, c_int, c_int64, c_void_p, c_void_p],
    "kryla_vector_create_block": [c_int, c_void_p, POINTER(kryla_shape), c_void_p, c_void_p],
    "kryla_vector_view": [c_int, c_void_p, c_int64, c_int64, c_int64, c_int64, c_void_p],
    "kryla_vector_destroy": [None, c_void_p],
    "kryla_vector_shape": [c_int, c_void_p, POINTER(kryla_shape)],
    "kryla_vector_write": [c_int, c_void_p, c_int, c_void_p],
    "kryla_vector_read": [c_int, c_void_p, c_int, c_void_p],
    "kryla_vector_copy": [c_int, c_void_p, c_void_p],
    "kryla_array_create": [c_int, c_void_p, c_int64, c_void_p, c_void_p],
    "kryla_array_destroy": [None, c_void_p],
    "kryla_array_write": [c_int, c_void_p, c_int64, c_int64, c_void_p],
    "kryla_array_read": [c_int, c_void_p, c_int64, c_int64, c_void_p],
    "kryla_vector_on_array": [c_int, c_void_p, POINTER(kryla_shape), c_void_p],
    "kryla_apply": [c_int, c_void_p, c_void_p, c_void_p],
    "kryla_apply_fused": [c_int, c_void_p, c_void_p, c_void_p, POINTER(kryla_fused)],
    "kryla_residual": [c_int, c_void_p, c_void_p, c_void_p, c_void_p],
    "kryla_operator_from_callbacks": [c_int, c_void_p, POINTER(kryla_callbacks), c_void_p],
    "kryla_operator_describe": [c_int, c_void_p, POINTER(kryla_operator_info)],
    "kryla_operator_destroy": [None, c_void_p],
    "kryla_matrix_from_csr": [c_int, c_void_p, POINTER(kryla_csr), c_char_p, c_void_p],
    "kryla_matrix_from_triplets": [c_int, c_void_p, POINTER(kryla_triplets), c_char_p, c_void_p],
    "kryla_matrix_from_diagonals": [c_int, c_void_p, POINTER(kryla_diagonals), c_char_p, c_void_p],
    "kryla_matrix_from_device_csr": [c_int, c_void_p, POINTER(kryla_csr), c_char_p, c_void_p],
    "kryla_matrix_update": [c_int, c_void_p, c_void_p],
    "kryla_matrix_update_typed": [c_int, c_void_p, c_int, c_int64, c_void_p],
    "kryla_matrix_update_from_device": [c_int, c_void_p, c_void_p],
    "kryla_matrix_multiply": [c_int, c_void_p, c_int, c_void_p, c_char_p, c_void_p],
    "kryla_matrix_multiply_update": [c_int, c_void_p, c_void_p, c_void_p],
    "kryla_matrix_describe": [c_int, c_void_p, POINTER(kryla_matrix_info)],
    "kryla_matrix_read": [c_int, c_void_p, c_void_p, c_void_p, c_void_p],
    "kryla_matrix_destroy": [None, c_void_p],
    "kryla_solver_create": [c_int, c_void_p, c_char_p, c_void_p],
    "kryla_solver_create_with": [c_int, c_void_p, c_void_p, c_char_p, c_void_p],
    "kryla_precond_create": [c_int, c_void_p, c_char_p, c_void_p],
    "kryla_solver_set_options": [c_int, c_void_p, c_char_p],
    "kryla_solver_set_monitor": [c_int, c_void_p, c_void_p, c_void_p],
    "kryla_solve": [c_int, c_void_p, c_void_p, c_void_p, POINTER(kryla_report)],
    "kryla_solve_host": [c_int, c_void_p, c_void_p, c_void_p, POINTER(kryla_report)],
    "kryla_solve_host_block": [
        c_int, c_void_p, POINTER(kryla_shape), c_void_p, c_void_p, POINTER(kryla_report),
    ],
    "kryla_solver_get_iterate": [c_int, c_void_p, c_void_p],
    "kryla_solver_write_graph": [c_int, c_void_p, c_char_p],
    "kryla_reason_name": [c_char_p, c_int],
    "kryla_solver_destroy": [None, c_void_p],
    "kryla_vector_combine": [c_int, POINTER(kryla_term), c_int, c_void_p],
    "kryla_vector_axpby": [c_int, kryla_scalar, c_void_p, kryla_scalar, c_void_p],
    "kryla_vector_map": [c_int, c_int, c_void_p, c_void_p],
    "kryla_vector_reduce": [c_int, c_int, c_void_p, c_void_p, POINTER(kryla_complex), c_void_p],
    "kryla_vector_combine_reduce": [
        c_int, POINTER(kryla_term), c_int, c_void_p, c_int, c_void_p, POINTER(kryla_complex),
        c_void_p,
    ],
    "kryla_vector_merge": [c_int, c_int, c_void_p, c_void_p],
    "kryla_indices_create": [c_int, c_void_p, c_int, c_int64, c_void_p, c_int, c_int64, c_void_p],
    "kryla_indices_destroy": [None, c_void_p],
    "kryla_vector_gather": [c_int, c_int, c_void_p, c_void_p, c_void_p],
    "kryla_vector_scatter": [c_int, c_int, c_void_p, c_void_p, c_void_p],
    "kryla_vector_restrict_pressure": [c_int, c_int, c_void_p, c_void_p, c_void_p],
    "kryla_vector_correct_pressure": [c_int, c_int, c_int, c_void_p, c_void_p],
    "kryla_vector_prolong": [c_int, c_int, c_void_p, c_void_p, c_void_p],
    "kryla_splines_create": [c_int, POINTER(kryla_grid), c_int, c_void_p, POINTER(kryla_error)],
    "kryla_splines_destroy": [None, c_void_p],
    "kryla_splines_describe": [c_int, c_void_p, POINTER(kryla_splines_info)],
    "kryla_splines_at": [c_int, c_void_p, c_double, POINTER(kryla_complex)],
    "kryla_splines_matrix": [
        c_int, c_void_p, POINTER(kryla_radial_operator), POINTER(kryla_complex),
    ],
    "kryla_splines_expand": [c_int, c_void_p, c_void_p, c_void_p, POINTER(kryla_complex)],
    "kryla_splines_repulsion": [c_int, c_void_p, c_int, POINTER(kryla_complex)],
    "kryla_wigner_3j": [c_double, c_int, c_int, c_int, c_int, c_int, c_int],
    "kryla_wigner_6j": [c_double, c_int, c_int, c_int, c_int, c_int, c_int],
    "kryla_angular_coupling": [
        c_double, c_int, c_int, POINTER(kryla_angular_block), POINTER(kryla_angular_block),
    ],
    "kryla_atom_create": [c_int, POINTER(kryla_atom_options), c_void_p, POINTER(kryla_error)],
    "kryla_atom_destroy": [None, c_void_p],
    "kryla_atom_splines": [c_void_p, c_void_p],
    "kryla_atom_diagonals": [
        c_int, c_void_p, POINTER(kryla_pair_weights), c_int, POINTER(kryla_angular_block),
        POINTER(kryla_angular_block), POINTER(kryla_complex),
    ],
    "kryla_pair_create": [c_int, c_void_p, c_void_p, POINTER(kryla_symmetry), c_void_p],
    "kryla_pair_destroy": [None, c_void_p],
    "kryla_pair_describe": [c_int, c_void_p, POINTER(kryla_pair_info)],
    "kryla_pair_operator": [c_int, c_void_p, c_int, POINTER(kryla_pair_weights), c_void_p],
    "kryla_pair_preconditioner": [c_int, c_void_p, c_int, kryla_complex, c_void_p],
    "kryla_pair_pack": [c_int, c_void_p, c_int, c_void_p, c_void_p],
    "kryla_pair_unpack": [c_int, c_void_p, c_int, c_void_p, c_void_p],
    "kryla_levels_defaults": [None, POINTER(kryla_levels_options)],
    "kryla_levels": [
        c_int, c_void_p, POINTER(kryla_levels_options), POINTER(kryla_level),
        POINTER(kryla_levels_report),
    ],
    "kryla_vector_gemm": [c_int, POINTER(kryla_gemm), c_void_p, c_void_p, c_void_p],
    "kryla_eigen_solve": [
        c_int, POINTER(kryla_eigenproblem), POINTER(kryla_complex), c_void_p,
        POINTER(kryla_eigen_report),
    ],
    "kryla_factors_analyse": [c_int, c_void_p, c_int, c_char_p, c_void_p],
    "kryla_factors_compute": [c_int, c_void_p],
    "kryla_factors_solve": [c_int, c_void_p, c_int, c_void_p, c_void_p],
    "kryla_factors_read": [c_int, c_void_p, c_int, c_void_p, c_void_p],
    "kryla_factors_describe": [c_int, c_void_p, POINTER(kryla_factors_info)],
    "kryla_factors_destroy": [None, c_void_p],
    "kryla_graph_begin": [c_int, c_void_p],
    "kryla_graph_end": [c_int, c_void_p, c_void_p],
    "kryla_graph_run": [c_int, c_void_p, c_int64],
    "kryla_graph_write": [c_int, c_void_p, c_char_p],
    "kryla_graph_destroy": [None, c_void_p],
    "kryla_trace_write": [c_int, c_void_p, c_char_p],
    "kryla_model": [POINTER(kryla_model_info), c_int],
    "kryla_sparse_read": [c_int, c_char_p, POINTER(kryla_sparse), POINTER(kryla_error)],
    "kryla_sparse_free": [None, POINTER(kryla_sparse)],
    "kryla_csr_write": [c_int, POINTER(kryla_csr), c_char_p, POINTER(kryla_error)],
    "kryla_dense_read": [c_int, c_char_p, POINTER(kryla_dense), POINTER(kryla_error)],
    "kryla_dense_free": [None, POINTER(kryla_dense)],
    "kryla_dense_write": [c_int, POINTER(kryla_dense), c_char_p, POINTER(kryla_error)],
    "kryla_file_write": [c_int, c_char_p, c_void_p, c_int64, POINTER(kryla_error)],
    "kryla_matrix_from_sparse": [c_int, c_void_p, POINTER(kryla_sparse), c_char_p, c_void_p],
    "kryla_matrix_load": [c_int, c_void_p, c_char_p, c_char_p, c_void_p],
    "kryla_kernel_create": [c_int, c_void_p, POINTER(kryla_kernel_source), c_void_p],
    "kryla_kernel_destroy": [None, c_void_p],
    "kryla_kernel_describe": [c_int, c_void_p, POINTER(kryla_kernel_info)],
    "kryla_kernel_run": [c_int, c_void_p, POINTER(kryla_launch), POINTER(kryla_argument), c_int],
    "kryla_kronecker_create": [c_int, c_void_p, POINTER(kryla_kronecker_sum), c_void_p],
    "kryla_block_system_create": [
        c_int, c_void_p, POINTER(kryla_block_term), c_int, c_int, c_void_p,
    ],
    "kryla_operator_set_coefficients": [c_int, c_void_p, POINTER(kryla_complex), c_int],
    "kryla_eigenbases_create": [
        c_int, POINTER(kryla_pencil), c_int, c_void_p, POINTER(kryla_error),
    ],
    "kryla_eigenbases_get": [c_int, c_void_p, c_int, POINTER(kryla_eigenbasis)],
    "kryla_eigenbases_destroy": [None, c_void_p],
    "kryla_kronecker_inverse_create": [c_int, c_void_p, POINTER(kryla_kronecker_inverse), c_void_p],
    "kryla_kronecker_inverse_set_shift": [c_int, c_void_p, kryla_complex, c_int],
    "kryla_matrix_set_near_null": [c_int, c_void_p, c_void_p],
    "kryla_matrix_set_pressure_weights": [c_int, c_void_p, c_void_p],
    "kryla_amg_prolongator": [c_int, c_void_p, c_int, c_void_p],
    "kryla_state_name": [c_char_p, c_int],
    "kryla_state_index": [c_int, c_char_p],
    "kryla_scatter_defaults": [None, POINTER(kryla_scatter_options)],
    "kryla_sweep_create": [c_int, POINTER(kryla_scatter_options), c_void_p, POINTER(kryla_error)],
    "kryla_sweep_check_final": [c_int, c_void_p, c_int, POINTER(kryla_error)],
    "kryla_sweep_run": [c_int, c_void_p, c_void_p, c_void_p, c_void_p],
    "kryla_sweep_read": [c_int, c_void_p, c_int, c_void_p, POINTER(kryla_error)],
    "kryla_sweep_write": [c_int, c_void_p, c_char_p, POINTER(kryla_error)],
    "kryla_sweep_describe": [c_int, c_void_p, POINTER(kryla_sweep_info)],
    "kryla_sweep_differential": [
        c_int, c_void_p, c_int, c_int, c_void_p, c_int, c_void_p, POINTER(kryla_error),
    ],
    "kryla_sweep_destroy": [None, c_void_p],
    "kryla_host_run": [c_int, c_void_p, POINTER(kryla_host_call)],
    "kryla_operator_from_halo": [c_int, c_void_p, POINTER(kryla_halo), c_void_p],
    "kryla_operator_set_team": [c_int, c_void_p, POINTER(kryla_team)],
    "kryla_context_adopt": [c_int, c_void_p, c_char_p, c_void_p],
    "kryla_array_wrap": [c_int, c_void_p, c_void_p, c_void_p],
    "kryla_context_wait_for": [c_int, c_void_p, c_void_p, c_int],
    "kryla_context_event": [c_int, c_void_p, c_void_p],
}
