! Written by ./dev bindings from include/kryla/. Do not edit.

! The constants, structs and types of callback of the C API.
module kryla_types
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: KRYLA_OK = 0
  integer(c_int), parameter :: KRYLA_NOT_CONVERGED = 1
  integer(c_int), parameter :: KRYLA_BAD_ARGUMENT = 2
  integer(c_int), parameter :: KRYLA_BAD_OPTION = 3
  integer(c_int), parameter :: KRYLA_BAD_SIZE = 4
  integer(c_int), parameter :: KRYLA_BAD_FILE = 5
  integer(c_int), parameter :: KRYLA_NOT_FINITE = 6
  integer(c_int), parameter :: KRYLA_ZERO_PIVOT = 7
  integer(c_int), parameter :: KRYLA_TOO_LARGE = 8
  integer(c_int), parameter :: KRYLA_UNSUPPORTED = 9
  integer(c_int), parameter :: KRYLA_NO_DEVICE = 10
  integer(c_int), parameter :: KRYLA_NO_FP64 = 11
  integer(c_int), parameter :: KRYLA_NO_MEMORY = 12
  integer(c_int), parameter :: KRYLA_BUILD_FAILED = 13
  integer(c_int), parameter :: KRYLA_DEVICE_FAILED = 14
  integer(c_int), parameter :: KRYLA_WRITE_FAILED = 15
  integer(c_int), parameter :: KRYLA_CALLBACK_FAILED = 16
  integer(c_int), parameter :: KRYLA_TEAM_FAILED = 17
  integer(c_int), parameter :: KRYLA_F64 = 0
  integer(c_int), parameter :: KRYLA_F32 = 1
  integer(c_int), parameter :: KRYLA_C128 = 2
  integer(c_int), parameter :: KRYLA_C64 = 3
  integer(c_int), parameter :: KRYLA_INT32 = 0
  integer(c_int), parameter :: KRYLA_INT64 = 1
  integer(c_int), parameter :: KRYLA_PLAIN = 0
  integer(c_int), parameter :: KRYLA_TRANSPOSE = 1
  integer(c_int), parameter :: KRYLA_ADJOINT = 2
  integer(c_int), parameter :: KRYLA_OF_SOLVER = 0
  integer(c_int), parameter :: KRYLA_OF_MATRIX = 1
  integer(c_int), parameter :: KRYLA_OF_CONTEXT = 2
  integer(c_int), parameter :: KRYLA_COLUMN_MAJOR = 0
  integer(c_int), parameter :: KRYLA_ROW_MAJOR = 1
  integer(c_int), parameter :: KRYLA_SYMMETRIC = 1
  integer(c_int), parameter :: KRYLA_HERMITIAN = 2
  integer(c_int), parameter :: KRYLA_FULL_DIAGONAL = 4
  integer(c_int), parameter :: KRYLA_DEFINITE_DIAGONAL = 8
  integer(c_int), parameter :: KRYLA_FUSED_SHIFT = 1
  integer(c_int), parameter :: KRYLA_FUSED_SCALE = 2
  integer(c_int), parameter :: KRYLA_FUSED_ADD = 4
  integer(c_int), parameter :: KRYLA_FUSED_CHAIN = 8
  integer(c_int), parameter :: KRYLA_FUSED_DOT_YY = 16
  integer(c_int), parameter :: KRYLA_FUSED_DOT_XY = 32
  integer(c_int), parameter :: KRYLA_FUSED_DOT_XX = 64
  integer(c_int), parameter :: KRYLA_REASON_NONE = 0
  integer(c_int), parameter :: KRYLA_REASON_CONVERGED = 1
  integer(c_int), parameter :: KRYLA_REASON_MAXIT = 2
  integer(c_int), parameter :: KRYLA_REASON_BREAKDOWN = 3
  integer(c_int), parameter :: KRYLA_REASON_STAGNATED = 4
  integer(c_int), parameter :: KRYLA_REASON_STOPPED = 5
  integer(c_int), parameter :: KRYLA_MAX_TERMS = 4
  integer(c_int), parameter :: KRYLA_CONJUGATE = 0
  integer(c_int), parameter :: KRYLA_REAL_PART = 1
  integer(c_int), parameter :: KRYLA_IMAGINARY_PART = 2
  integer(c_int), parameter :: KRYLA_MODULUS = 3
  integer(c_int), parameter :: KRYLA_SQUARED_MODULUS = 4
  integer(c_int), parameter :: KRYLA_RECIPROCAL = 5
  integer(c_int), parameter :: KRYLA_DOT = 0
  integer(c_int), parameter :: KRYLA_DOT_UNCONJUGATED = 1
  integer(c_int), parameter :: KRYLA_SUM = 2
  integer(c_int), parameter :: KRYLA_NORM_1 = 3
  integer(c_int), parameter :: KRYLA_NORM_2 = 4
  integer(c_int), parameter :: KRYLA_NORM_MAX = 5
  integer(c_int), parameter :: KRYLA_MERGE_SET = 0
  integer(c_int), parameter :: KRYLA_MERGE_ADD = 1
  integer(c_int), parameter :: KRYLA_MERGE_SUBTRACT = 2
  integer(c_int), parameter :: KRYLA_MERGE_MULTIPLY = 3
  integer(c_int), parameter :: KRYLA_MERGE_DIVIDE = 4
  integer(c_int), parameter :: KRYLA_MERGE_MAX = 5
  integer(c_int), parameter :: KRYLA_MERGE_MIN = 6
  integer(c_int), parameter :: KRYLA_AUTO = -1
  integer(c_int), parameter :: KRYLA_MAX_ORDER = 12
  integer(c_int), parameter :: KRYLA_MAX_SPLINES = 4000
  integer(c_int), parameter :: KRYLA_MAX_LEVELS = 64
  integer(c_int), parameter :: KRYLA_MAX_L = 40
  integer(c_int), parameter :: KRYLA_LOWEST = 0
  integer(c_int), parameter :: KRYLA_HIGHEST = 1
  integer(c_int), parameter :: KRYLA_NEAREST = 2
  integer(c_int), parameter :: KRYLA_ILU0 = 0
  integer(c_int), parameter :: KRYLA_DILU = 1
  integer(c_int), parameter :: KRYLA_IC0 = 2
  integer(c_int), parameter :: KRYLA_IC0_SYMMETRIC = 3
  integer(c_int), parameter :: KRYLA_TRIL = 4
  integer(c_int), parameter :: KRYLA_TRIU = 5
  integer(c_int), parameter :: KRYLA_TRIL_UNIT = 6
  integer(c_int), parameter :: KRYLA_TRIU_UNIT = 7
  integer(c_int), parameter :: KRYLA_BOTH = 0
  integer(c_int), parameter :: KRYLA_ONLY_L = 1
  integer(c_int), parameter :: KRYLA_ONLY_U = 2
  integer(c_int), parameter :: KRYLA_BY_ROWS = 0
  integer(c_int), parameter :: KRYLA_BY_BLOCKS = 1
  integer(c_int), parameter :: KRYLA_BY_COLUMN_BLOCKS = 2
  integer(c_int), parameter :: KRYLA_VALUE = 0
  integer(c_int), parameter :: KRYLA_READ = 1
  integer(c_int), parameter :: KRYLA_WRITE = 2
  integer(c_int), parameter :: KRYLA_UPDATE = 3
  integer(c_int), parameter :: KRYLA_COEFFICIENT = 4
  integer(c_int), parameter :: KRYLA_GATE = 5
  integer(c_int), parameter :: KRYLA_BAND_GENERAL = 0
  integer(c_int), parameter :: KRYLA_BAND_UPPER = 1
  integer(c_int), parameter :: KRYLA_BAND_LOWER = 2
  integer(c_int), parameter :: KRYLA_BAND_ROWS = 3
  integer(c_int), parameter :: KRYLA_MAX_N = 8
  integer(c_int), parameter :: KRYLA_STATES = 36
  integer(c_int), parameter :: KRYLA_MAX_WAVES = 100000
  integer(c_int), parameter :: KRYLA_MOMENTUM = 0
  integer(c_int), parameter :: KRYLA_ELECTRONVOLTS = 1
  integer(c_int), parameter :: KRYLA_TOTAL_ENERGY = 2
  integer(c_int), parameter :: KRYLA_WAVE_PENDING = 0
  integer(c_int), parameter :: KRYLA_WAVE_SOLVED = 1
  integer(c_int), parameter :: KRYLA_WAVE_RESTORED = 2
  integer(c_int), parameter :: KRYLA_WAVE_FAILED = 3

  type, bind(C) :: kryla_complex
    real(c_double) :: re = 0
    real(c_double) :: im = 0
  end type

  type, bind(C) :: kryla_error
    integer(c_int) :: status = 0
    character(kind=c_char) :: message(2048) = c_null_char
  end type

  type, bind(C) :: kryla_option_info
    type(c_ptr) :: name = c_null_ptr
    type(c_ptr) :: values = c_null_ptr
    type(c_ptr) :: preset = c_null_ptr
    type(c_ptr) :: help = c_null_ptr
    integer(c_int) :: scope = 0
  end type

  type, bind(C) :: kryla_device_info
    character(kind=c_char) :: name(256) = c_null_char
    character(kind=c_char) :: vendor(128) = c_null_char
    character(kind=c_char) :: platform(128) = c_null_char
    character(kind=c_char) :: driver(128) = c_null_char
    integer(c_int) :: index = 0
    integer(c_int) :: is_gpu = 0
    integer(c_int) :: has_fp64 = 0
    integer(c_int) :: is_default = 0
    integer(c_int) :: compute_units = 0
    integer(c_int64_t) :: memory = 0
    integer(c_int64_t) :: largest_buffer = 0
  end type

  type, bind(C) :: kryla_statistics
    integer(c_int64_t) :: programs_built = 0
    integer(c_int64_t) :: programs_loaded = 0
    integer(c_int64_t) :: launches = 0
    integer(c_int64_t) :: events = 0
    integer(c_int64_t) :: bytes_moved = 0
    integer(c_int64_t) :: memory_in_use = 0
    integer(c_int64_t) :: memory_peak = 0
    integer(c_int64_t) :: memory_pooled = 0
    integer(c_int64_t) :: opencl_objects = 0
    real(c_double) :: compile_seconds = 0
    real(c_double) :: upload_seconds = 0
  end type

  type, bind(C) :: kryla_shape
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    integer(c_int64_t) :: leading = 0
    integer(c_int) :: layout = 0
    integer(c_int) :: type = 0
  end type

  type, bind(C) :: kryla_scalar
    real(c_double) :: re = 0
    real(c_double) :: im = 0
    type(c_ptr) :: device = c_null_ptr
  end type

  type, bind(C) :: kryla_operator_info
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    integer(c_int) :: type = 0
    integer(c_int) :: properties = 0
    type(c_ptr) :: kind = c_null_ptr
  end type

  type, bind(C) :: kryla_fused
    integer(c_int) :: steps = 0
    integer(c_int) :: transpose = 0
    type(kryla_scalar) :: alpha = kryla_scalar()
    type(kryla_scalar) :: beta = kryla_scalar()
    type(kryla_scalar) :: gamma = kryla_scalar()
    type(kryla_scalar) :: delta = kryla_scalar()
    type(kryla_scalar) :: eta = kryla_scalar()
    type(c_ptr) :: z = c_null_ptr
    type(c_ptr) :: dots = c_null_ptr
  end type

  type, bind(C) :: kryla_callbacks
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    integer(c_int) :: type = 0
    integer(c_int) :: properties = 0
    type(c_funptr) :: on_device = c_null_funptr
    type(c_funptr) :: on_host = c_null_funptr
    type(c_funptr) :: release = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
  end type

  type, bind(C) :: kryla_csr
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    type(c_ptr) :: row_start = c_null_ptr
    type(c_ptr) :: col = c_null_ptr
    type(c_ptr) :: values = c_null_ptr
    integer(c_int) :: type = 0
    integer(c_int) :: index_type = 0
    integer(c_int) :: base = 0
    integer(c_int) :: block = 0
    integer(c_int) :: column_major_blocks = 0
  end type

  type, bind(C) :: kryla_triplets
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    integer(c_int64_t) :: count = 0
    type(c_ptr) :: row = c_null_ptr
    type(c_ptr) :: col = c_null_ptr
    type(c_ptr) :: values = c_null_ptr
    integer(c_int) :: type = 0
    integer(c_int) :: index_type = 0
    integer(c_int) :: base = 0
  end type

  type, bind(C) :: kryla_diagonals
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    integer(c_int64_t) :: count = 0
    type(c_ptr) :: offsets = c_null_ptr
    type(c_ptr) :: values = c_null_ptr
    integer(c_int) :: type = 0
    integer(c_int) :: nspline = 0
    integer(c_int) :: order = 0
  end type

  type, bind(C) :: kryla_matrix_info
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    integer(c_int64_t) :: nnz = 0
    integer(c_int64_t) :: longest_row = 0
    integer(c_int64_t) :: bandwidth = 0
    integer(c_int64_t) :: diagonals = 0
    integer(c_int64_t) :: long_rows = 0
    integer(c_int64_t) :: bytes = 0
    integer(c_int64_t) :: map_bytes = 0
    integer(c_int) :: type = 0
    integer(c_int) :: properties = 0
    integer(c_int) :: block = 0
    type(c_ptr) :: format = c_null_ptr
    integer(c_int) :: chunk = 0
    integer(c_int) :: sigma = 0
    integer(c_int) :: half_stored = 0
    integer(c_int) :: short_columns = 0
    integer(c_int) :: table_size = 0
    integer(c_int) :: stencils = 0
  end type

  type, bind(C) :: kryla_report
    integer(c_int) :: converged = 0
    integer(c_int) :: reason = 0
    integer(c_int64_t) :: iterations = 0
    real(c_double) :: residual = 0
    character(kind=c_char) :: solver(16) = c_null_char
    character(kind=c_char) :: precond(16) = c_null_char
    character(kind=c_char) :: format(16) = c_null_char
    character(kind=c_char) :: attempts(1024) = c_null_char
    real(c_double) :: compile_seconds = 0
    real(c_double) :: upload_seconds = 0
    real(c_double) :: setup_seconds = 0
    real(c_double) :: solve_seconds = 0
  end type

  type, bind(C) :: kryla_term
    type(kryla_scalar) :: a = kryla_scalar()
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: times = c_null_ptr
  end type

  type, bind(C) :: kryla_grid
    type(c_ptr) :: text = c_null_ptr
    integer(c_int) :: order = 0
    real(c_double) :: theta = 0
  end type

  type, bind(C) :: kryla_splines_info
    integer(c_int) :: count = 0
    integer(c_int) :: order = 0
    integer(c_int) :: cells = 0
    integer(c_int) :: real_cells = 0
    real(c_double) :: R0 = 0
    real(c_double) :: widest_cell = 0
    type(c_ptr) :: breakpoints = c_null_ptr
  end type

  type, bind(C) :: kryla_radial_operator
    real(c_double) :: kinetic = 0
    real(c_double) :: strength = 0
    integer(c_int) :: power = 0
    type(c_funptr) :: potential = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
  end type

  type, bind(C) :: kryla_angular_block
    integer(c_int) :: l1 = 0
    integer(c_int) :: l2 = 0
  end type

  type, bind(C) :: kryla_atom_options
    type(kryla_grid) :: grid = kryla_grid()
    real(c_double) :: Z = 0
    integer(c_int) :: max_l = 0
    type(c_funptr) :: potential = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
  end type

  type, bind(C) :: kryla_pair_weights
    real(c_double) :: overlap = 0
    real(c_double) :: one_electron = 0
    real(c_double) :: repulsion = 0
  end type

  type, bind(C) :: kryla_symmetry
    integer(c_int) :: L = 0
    integer(c_int) :: Pi = 0
    integer(c_int) :: nL = 0
  end type

  type, bind(C) :: kryla_pair_info
    integer(c_int) :: nspline = 0
    integer(c_int) :: block_count = 0
    type(c_ptr) :: blocks = c_null_ptr
    integer(c_int64_t) :: unknowns = 0
    integer(c_int64_t) :: packed(0:2 - 1) = 0
    integer(c_int) :: type = 0
  end type

  type, bind(C) :: kryla_levels_options
    type(kryla_grid) :: grid = kryla_grid()
    real(c_double) :: Z = 0
    integer(c_int) :: L = 0
    integer(c_int) :: Pi = 0
    integer(c_int) :: spin = 0
    integer(c_int) :: nL = 0
    integer(c_int) :: root = 0
    integer(c_int) :: count = 0
    integer(c_int) :: is_resonance = 0
    complex(c_double_complex) :: target = 0
    real(c_double) :: tol = 0
    integer(c_int) :: maxit = 0
    type(c_funptr) :: monitor = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
  end type

  type, bind(C) :: kryla_level
    real(c_double) :: energy = 0
    real(c_double) :: width = 0
  end type

  type, bind(C) :: kryla_levels_report
    character(kind=c_char) :: grid(128) = c_null_char
    integer(c_int) :: nL = 0
    integer(c_int) :: nspline = 0
    integer(c_int) :: block_count = 0
    integer(c_int) :: iterations = 0
    integer(c_int64_t) :: unknowns = 0
    real(c_double) :: threshold = 0
    real(c_double) :: residual = 0
    real(c_double) :: seconds = 0
  end type

  type, bind(C) :: kryla_gemm
    integer(c_int) :: transpose_a = 0
    integer(c_int) :: transpose_b = 0
    type(kryla_scalar) :: alpha = kryla_scalar()
    type(kryla_scalar) :: beta = kryla_scalar()
    integer(c_int64_t) :: batches = 0
    integer(c_int64_t) :: stride_a = 0
    integer(c_int64_t) :: stride_b = 0
    integer(c_int64_t) :: stride_c = 0
  end type

  type, bind(C) :: kryla_eigenproblem
    type(c_ptr) :: A = c_null_ptr
    type(c_ptr) :: B = c_null_ptr
    type(c_ptr) :: preconditioner = c_null_ptr
    type(c_ptr) :: projector = c_null_ptr
    type(c_ptr) :: start = c_null_ptr
    integer(c_int) :: count = 0
    integer(c_int) :: which = 0
    complex(c_double_complex) :: target = 0
    real(c_double) :: tol = 0
    real(c_double) :: atol = 0
    integer(c_int) :: maxit = 0
    integer(c_int) :: basis = 0
    type(c_funptr) :: monitor = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
  end type

  type, bind(C) :: kryla_eigen_report
    integer(c_int) :: converged_count = 0
    integer(c_int) :: iterations = 0
    integer(c_int64_t) :: products = 0
    real(c_double) :: residual = 0
    real(c_double) :: seconds = 0
  end type

  type, bind(C) :: kryla_factors_info
    integer(c_int64_t) :: missing_diagonal = 0
    integer(c_int64_t) :: zero_pivot = 0
    integer(c_int64_t) :: levels = 0
    integer(c_int64_t) :: bytes = 0
    integer(c_int) :: block = 0
    integer(c_int) :: colored = 0
  end type

  type, bind(C) :: kryla_sparse
    type(kryla_csr) :: csr = kryla_csr()
    integer(c_int64_t) :: nnz = 0
    integer(c_int) :: block = 0
  end type

  type, bind(C) :: kryla_dense
    integer(c_int64_t) :: rows = 0
    integer(c_int64_t) :: cols = 0
    type(c_ptr) :: values = c_null_ptr
    integer(c_int) :: type = 0
  end type

  type, bind(C) :: kryla_model_info
    type(c_ptr) :: name = c_null_ptr
    type(c_ptr) :: help = c_null_ptr
  end type

  type, bind(C) :: kryla_macro
    type(c_ptr) :: name = c_null_ptr
    type(c_ptr) :: value = c_null_ptr
  end type

  type, bind(C) :: kryla_kernel_source
    type(c_ptr) :: text = c_null_ptr
    type(c_ptr) :: name = c_null_ptr
    integer(c_int) :: type = 0
    type(c_ptr) :: macros = c_null_ptr
    integer(c_int) :: macro_count = 0
    type(c_ptr) :: file = c_null_ptr
  end type

  type, bind(C) :: kryla_kernel_info
    integer(c_int) :: group_size = 0
    integer(c_int) :: largest_group = 0
    integer(c_int) :: busy_groups = 0
    integer(c_int) :: local_memory = 0
  end type

  type, bind(C) :: kryla_argument
    integer(c_int) :: kind = 0
    type(c_ptr) :: vector = c_null_ptr
    type(c_ptr) :: array = c_null_ptr
    type(c_ptr) :: value = c_null_ptr
    integer(c_int64_t) :: size = 0
    type(kryla_scalar) :: scalar = kryla_scalar()
  end type

  type, bind(C) :: kryla_launch
    integer(c_int64_t) :: items = 0
    integer(c_int64_t) :: groups = 0
    integer(c_int) :: group_size = 0
    type(c_ptr) :: label = c_null_ptr
  end type

  type, bind(C) :: kryla_band
    integer(c_int64_t) :: size = 0
    integer(c_int) :: lower = 0
    integer(c_int) :: upper = 0
    integer(c_int64_t) :: leading = 0
    integer(c_int) :: storage = 0
    integer(c_int) :: type = 0
    type(c_ptr) :: values = c_null_ptr
  end type

  type, bind(C) :: kryla_kronecker_term
    complex(c_double_complex) :: coefficient = 0
    integer(c_int) :: left = 0
    integer(c_int) :: right = 0
    integer(c_int) :: row = 0
    integer(c_int) :: col = 0
  end type

  type, bind(C) :: kryla_kronecker_sum
    type(c_ptr) :: factors = c_null_ptr
    integer(c_int) :: factor_count = 0
    type(c_ptr) :: terms = c_null_ptr
    integer(c_int) :: term_count = 0
    integer(c_int) :: block_count = 0
    integer(c_int) :: type = 0
  end type

  type, bind(C) :: kryla_block_term
    complex(c_double_complex) :: coefficient = 0
    type(c_ptr) :: A = c_null_ptr
    integer(c_int) :: row = 0
    integer(c_int) :: col = 0
  end type

  type, bind(C) :: kryla_pencil
    type(kryla_band) :: H = kryla_band()
    type(kryla_band) :: S = kryla_band()
  end type

  type, bind(C) :: kryla_eigenbasis
    integer(c_int64_t) :: size = 0
    integer(c_int) :: is_real = 0
    type(c_ptr) :: values = c_null_ptr
    type(c_ptr) :: vectors = c_null_ptr
  end type

  type, bind(C) :: kryla_pencil_pair
    integer(c_int) :: left = 0
    integer(c_int) :: right = 0
  end type

  type, bind(C) :: kryla_kronecker_inverse
    type(c_ptr) :: bases = c_null_ptr
    type(c_ptr) :: pairs = c_null_ptr
    integer(c_int) :: block_count = 0
    complex(c_double_complex) :: shift = 0
    integer(c_int) :: exchange = 0
    integer(c_int) :: type = 0
  end type

  type, bind(C) :: kryla_scatter_options
    type(kryla_grid) :: grid = kryla_grid()
    type(c_ptr) :: energies = c_null_ptr
    type(c_ptr) :: L = c_null_ptr
    type(c_ptr) :: targets = c_null_ptr
    integer(c_int) :: energy_count = 0
    integer(c_int) :: L_count = 0
    integer(c_int) :: target_count = 0
    integer(c_int) :: unit = 0
    integer(c_int) :: spins = 0
    integer(c_int) :: parities = 0
    integer(c_int) :: nL = 0
    integer(c_int) :: nmax = 0
    real(c_double) :: tol = 0
    integer(c_int) :: maxit = 0
    type(c_ptr) :: hex_file = c_null_ptr
    type(c_ptr) :: save = c_null_ptr
    integer(c_int) :: shard = 0
    integer(c_int) :: shard_count = 0
  end type

  type, bind(C) :: kryla_amplitude
    integer(c_int) :: l_in = 0
    integer(c_int) :: state = 0
    integer(c_int) :: l_out = 0
    complex(c_double_complex) :: T = 0
  end type

  type, bind(C) :: kryla_collision
    integer(c_int) :: target = 0
    real(c_double) :: k = 0
    real(c_double) :: electronvolts = 0
    real(c_double) :: total_energy = 0
  end type

  type, bind(C) :: kryla_cross_sections
    real(c_double) :: sigma(0:KRYLA_STATES - 1) = 0
    real(c_double) :: total = 0
    real(c_double) :: ionisation = 0
    real(c_double) :: accuracy = 0
  end type

  type, bind(C) :: kryla_wave
    type(kryla_collision) :: collision = kryla_collision()
    integer(c_int) :: L = 0
    integer(c_int) :: Pi = 0
    integer(c_int) :: spin = 0
    integer(c_int) :: status = 0
    integer(c_int) :: iterations = 0
    integer(c_int) :: amplitude_count = 0
    integer(c_int64_t) :: unknowns = 0
    real(c_double) :: residual = 0
    real(c_double) :: solve_seconds = 0
    real(c_double) :: phase = 0
    type(kryla_cross_sections) :: cross = kryla_cross_sections()
    type(c_ptr) :: amplitudes = c_null_ptr
  end type

  type, bind(C) :: kryla_wave_sum
    type(kryla_collision) :: collision = kryla_collision()
    integer(c_int) :: first_wave = 0
    integer(c_int) :: wave_count = 0
    integer(c_int) :: is_complete = 0
    type(kryla_cross_sections) :: cross = kryla_cross_sections()
    real(c_double) :: last_L_share = 0
  end type

  type, bind(C) :: kryla_sweep_info
    type(kryla_grid) :: grid = kryla_grid()
    integer(c_int) :: nL = 0
    integer(c_int) :: nmax = 0
    integer(c_int) :: nspline = 0
    integer(c_int) :: wave_count = 0
    integer(c_int) :: sum_count = 0
    type(c_ptr) :: waves = c_null_ptr
    type(c_ptr) :: sums = c_null_ptr
    real(c_double) :: setup_seconds = 0
    real(c_double) :: solve_seconds = 0
  end type

  type, bind(C) :: kryla_host_call
    type(c_funptr) :: function = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
    type(c_ptr) :: in = c_null_ptr
    type(c_ptr) :: out = c_null_ptr
    integer(c_int) :: type = 0
    type(c_ptr) :: label = c_null_ptr
  end type

  type, bind(C) :: kryla_halo
    integer(c_int64_t) :: sent_count = 0
    type(c_ptr) :: sent_rows = c_null_ptr
    type(c_ptr) :: boundary = c_null_ptr
    type(c_ptr) :: boundary_rows = c_null_ptr
    type(c_funptr) :: exchange = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
    integer(c_int) :: type = 0
    integer(c_int) :: properties = 0
  end type

  type, bind(C) :: kryla_team
    type(c_funptr) :: sum = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
    integer(c_int64_t) :: rows = 0
  end type

  abstract interface
    subroutine kryla_log_function(user, level, line) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int), value :: level
      type(c_ptr), value :: line
    end subroutine
    function kryla_monitor(user, iteration, residual) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int64_t), value :: iteration
      real(c_double), value :: residual
      integer(c_int) :: kryla_monitor
    end function
    subroutine kryla_radial_function(user, r, value) bind(C)
      import
      type(c_ptr), value :: user
      type(c_ptr), value :: r
      type(c_ptr), value :: value
    end subroutine
    function kryla_wave_monitor(user, wave, waves_left) bind(C)
      import
      type(c_ptr), value :: user
      type(c_ptr), value :: wave
      integer(c_int), value :: waves_left
      integer(c_int) :: kryla_wave_monitor
    end function
  end interface
end module

! Each function as it is in C, with c_ before its name. Every pointer is a c_ptr.
module kryla_c
  use kryla_types
  implicit none

  interface
    function c_kryla_version() bind(C, name='kryla_version')
      import
      type(c_ptr) :: c_kryla_version
    end function
    function c_kryla_status_name(status) bind(C, name='kryla_status_name')
      import
      integer(c_int), value :: status
      type(c_ptr) :: c_kryla_status_name
    end function
    function c_kryla_type_size(type) bind(C, name='kryla_type_size')
      import
      integer(c_int), value :: type
      integer(c_int) :: c_kryla_type_size
    end function
    subroutine c_kryla_parallel_for(count, work, user) bind(C, name='kryla_parallel_for')
      import
      integer(c_int64_t), value :: count
      type(c_funptr), value :: work
      type(c_ptr), value :: user
    end subroutine
    function c_kryla_option(index) bind(C, name='kryla_option')
      import
      integer(c_int), value :: index
      type(c_ptr) :: c_kryla_option
    end function
    function c_kryla_options_check(options, error) bind(C, name='kryla_options_check')
      import
      type(c_ptr), value :: options
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_options_check
    end function
    function c_kryla_devices(options, devices, capacity, count, error) bind(C, &
        name='kryla_devices')
      import
      type(c_ptr), value :: options
      type(c_ptr), value :: devices
      integer(c_int), value :: capacity
      type(c_ptr), value :: count
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_devices
    end function
    function c_kryla_context_create(options, ctx) bind(C, name='kryla_context_create')
      import
      type(c_ptr), value :: options
      type(c_ptr), value :: ctx
      integer(c_int) :: c_kryla_context_create
    end function
    subroutine c_kryla_context_destroy(ctx) bind(C, name='kryla_context_destroy')
      import
      type(c_ptr), value :: ctx
    end subroutine
    function c_kryla_last_error(ctx) bind(C, name='kryla_last_error')
      import
      type(c_ptr), value :: ctx
      type(c_ptr) :: c_kryla_last_error
    end function
    function c_kryla_set_error(ctx, status, message) bind(C, name='kryla_set_error')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: status
      type(c_ptr), value :: message
      integer(c_int) :: c_kryla_set_error
    end function
    function c_kryla_context_device(ctx, device) bind(C, name='kryla_context_device')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: device
      integer(c_int) :: c_kryla_context_device
    end function
    function c_kryla_context_traits(ctx) bind(C, name='kryla_context_traits')
      import
      type(c_ptr), value :: ctx
      type(c_ptr) :: c_kryla_context_traits
    end function
    function c_kryla_context_store_traits(ctx, traits) bind(C, name='kryla_context_store_traits')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: traits
      integer(c_int) :: c_kryla_context_store_traits
    end function
    function c_kryla_context_notice(ctx) bind(C, name='kryla_context_notice')
      import
      type(c_ptr), value :: ctx
      type(c_ptr) :: c_kryla_context_notice
    end function
    function c_kryla_context_statistics(ctx, statistics) bind(C, name='kryla_context_statistics')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: statistics
      integer(c_int) :: c_kryla_context_statistics
    end function
    function c_kryla_context_finish(ctx) bind(C, name='kryla_context_finish')
      import
      type(c_ptr), value :: ctx
      integer(c_int) :: c_kryla_context_finish
    end function
    function c_kryla_context_trim(ctx) bind(C, name='kryla_context_trim')
      import
      type(c_ptr), value :: ctx
      integer(c_int) :: c_kryla_context_trim
    end function
    function c_kryla_context_set_log(ctx, level, log, user) bind(C, name='kryla_context_set_log')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: level
      type(c_funptr), value :: log
      type(c_ptr), value :: user
      integer(c_int) :: c_kryla_context_set_log
    end function
    function c_kryla_vector_create(ctx, type, rows, values, vector) bind(C, &
        name='kryla_vector_create')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: type
      integer(c_int64_t), value :: rows
      type(c_ptr), value :: values
      type(c_ptr), value :: vector
      integer(c_int) :: c_kryla_vector_create
    end function
    function c_kryla_vector_create_block(ctx, shape, values, vector) bind(C, &
        name='kryla_vector_create_block')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: shape
      type(c_ptr), value :: values
      type(c_ptr), value :: vector
      integer(c_int) :: c_kryla_vector_create_block
    end function
    function c_kryla_vector_view(parent, first_row, rows, first_col, cols, view) bind(C, &
        name='kryla_vector_view')
      import
      type(c_ptr), value :: parent
      integer(c_int64_t), value :: first_row
      integer(c_int64_t), value :: rows
      integer(c_int64_t), value :: first_col
      integer(c_int64_t), value :: cols
      type(c_ptr), value :: view
      integer(c_int) :: c_kryla_vector_view
    end function
    subroutine c_kryla_vector_destroy(vector) bind(C, name='kryla_vector_destroy')
      import
      type(c_ptr), value :: vector
    end subroutine
    function c_kryla_vector_shape(vector, shape) bind(C, name='kryla_vector_shape')
      import
      type(c_ptr), value :: vector
      type(c_ptr), value :: shape
      integer(c_int) :: c_kryla_vector_shape
    end function
    function c_kryla_vector_write(vector, type, values) bind(C, name='kryla_vector_write')
      import
      type(c_ptr), value :: vector
      integer(c_int), value :: type
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_vector_write
    end function
    function c_kryla_vector_read(vector, type, values) bind(C, name='kryla_vector_read')
      import
      type(c_ptr), value :: vector
      integer(c_int), value :: type
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_vector_read
    end function
    function c_kryla_vector_copy(x, y) bind(C, name='kryla_vector_copy')
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_vector_copy
    end function
    function c_kryla_array_create(ctx, bytes, values, array) bind(C, name='kryla_array_create')
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: bytes
      type(c_ptr), value :: values
      type(c_ptr), value :: array
      integer(c_int) :: c_kryla_array_create
    end function
    subroutine c_kryla_array_destroy(array) bind(C, name='kryla_array_destroy')
      import
      type(c_ptr), value :: array
    end subroutine
    function c_kryla_array_write(array, offset, bytes, values) bind(C, name='kryla_array_write')
      import
      type(c_ptr), value :: array
      integer(c_int64_t), value :: offset
      integer(c_int64_t), value :: bytes
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_array_write
    end function
    function c_kryla_array_read(array, offset, bytes, values) bind(C, name='kryla_array_read')
      import
      type(c_ptr), value :: array
      integer(c_int64_t), value :: offset
      integer(c_int64_t), value :: bytes
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_array_read
    end function
    function c_kryla_vector_on_array(array, shape, vector) bind(C, name='kryla_vector_on_array')
      import
      type(c_ptr), value :: array
      type(c_ptr), value :: shape
      type(c_ptr), value :: vector
      integer(c_int) :: c_kryla_vector_on_array
    end function
    function c_kryla_apply(A, x, y) bind(C, name='kryla_apply')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_apply
    end function
    function c_kryla_apply_fused(A, x, y, fused) bind(C, name='kryla_apply_fused')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      type(c_ptr), value :: fused
      integer(c_int) :: c_kryla_apply_fused
    end function
    function c_kryla_residual(A, x, b, r) bind(C, name='kryla_residual')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: x
      type(c_ptr), value :: b
      type(c_ptr), value :: r
      integer(c_int) :: c_kryla_residual
    end function
    function c_kryla_operator_from_callbacks(ctx, callbacks, A) bind(C, &
        name='kryla_operator_from_callbacks')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: callbacks
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_operator_from_callbacks
    end function
    function c_kryla_operator_describe(A, info) bind(C, name='kryla_operator_describe')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: info
      integer(c_int) :: c_kryla_operator_describe
    end function
    subroutine c_kryla_operator_destroy(A) bind(C, name='kryla_operator_destroy')
      import
      type(c_ptr), value :: A
    end subroutine
    function c_kryla_matrix_from_csr(ctx, csr, options, A) bind(C, name='kryla_matrix_from_csr')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: csr
      type(c_ptr), value :: options
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_matrix_from_csr
    end function
    function c_kryla_matrix_from_triplets(ctx, triplets, options, A) bind(C, &
        name='kryla_matrix_from_triplets')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: triplets
      type(c_ptr), value :: options
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_matrix_from_triplets
    end function
    function c_kryla_matrix_from_diagonals(ctx, diagonals, options, A) bind(C, &
        name='kryla_matrix_from_diagonals')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: diagonals
      type(c_ptr), value :: options
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_matrix_from_diagonals
    end function
    function c_kryla_matrix_from_device_csr(ctx, csr, options, A) bind(C, &
        name='kryla_matrix_from_device_csr')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: csr
      type(c_ptr), value :: options
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_matrix_from_device_csr
    end function
    function c_kryla_matrix_update(A, values) bind(C, name='kryla_matrix_update')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_matrix_update
    end function
    function c_kryla_matrix_update_typed(A, type, count, values) bind(C, &
        name='kryla_matrix_update_typed')
      import
      type(c_ptr), value :: A
      integer(c_int), value :: type
      integer(c_int64_t), value :: count
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_matrix_update_typed
    end function
    function c_kryla_matrix_update_from_device(A, values) bind(C, &
        name='kryla_matrix_update_from_device')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_matrix_update_from_device
    end function
    function c_kryla_matrix_multiply(A, transpose_a, B, options, C) bind(C, &
        name='kryla_matrix_multiply')
      import
      type(c_ptr), value :: A
      integer(c_int), value :: transpose_a
      type(c_ptr), value :: B
      type(c_ptr), value :: options
      type(c_ptr), value :: C
      integer(c_int) :: c_kryla_matrix_multiply
    end function
    function c_kryla_matrix_multiply_update(A, B, C) bind(C, name='kryla_matrix_multiply_update')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: B
      type(c_ptr), value :: C
      integer(c_int) :: c_kryla_matrix_multiply_update
    end function
    function c_kryla_matrix_describe(A, info) bind(C, name='kryla_matrix_describe')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: info
      integer(c_int) :: c_kryla_matrix_describe
    end function
    function c_kryla_matrix_read(A, row_start, col, values) bind(C, name='kryla_matrix_read')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: row_start
      type(c_ptr), value :: col
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_matrix_read
    end function
    subroutine c_kryla_matrix_destroy(A) bind(C, name='kryla_matrix_destroy')
      import
      type(c_ptr), value :: A
    end subroutine
    function c_kryla_solver_create(A, options, solver) bind(C, name='kryla_solver_create')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: options
      type(c_ptr), value :: solver
      integer(c_int) :: c_kryla_solver_create
    end function
    function c_kryla_solver_create_with(A, M, options, solver) bind(C, &
        name='kryla_solver_create_with')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: M
      type(c_ptr), value :: options
      type(c_ptr), value :: solver
      integer(c_int) :: c_kryla_solver_create_with
    end function
    function c_kryla_precond_create(A, options, M) bind(C, name='kryla_precond_create')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: options
      type(c_ptr), value :: M
      integer(c_int) :: c_kryla_precond_create
    end function
    function c_kryla_solver_set_options(solver, options) bind(C, name='kryla_solver_set_options')
      import
      type(c_ptr), value :: solver
      type(c_ptr), value :: options
      integer(c_int) :: c_kryla_solver_set_options
    end function
    function c_kryla_solver_set_monitor(solver, monitor, user) bind(C, &
        name='kryla_solver_set_monitor')
      import
      type(c_ptr), value :: solver
      type(c_funptr), value :: monitor
      type(c_ptr), value :: user
      integer(c_int) :: c_kryla_solver_set_monitor
    end function
    function c_kryla_solve(solver, b, x, report) bind(C, name='kryla_solve')
      import
      type(c_ptr), value :: solver
      type(c_ptr), value :: b
      type(c_ptr), value :: x
      type(c_ptr), value :: report
      integer(c_int) :: c_kryla_solve
    end function
    function c_kryla_solve_host(solver, b, x, report) bind(C, name='kryla_solve_host')
      import
      type(c_ptr), value :: solver
      type(c_ptr), value :: b
      type(c_ptr), value :: x
      type(c_ptr), value :: report
      integer(c_int) :: c_kryla_solve_host
    end function
    function c_kryla_solve_host_block(solver, shape, b, x, report) bind(C, &
        name='kryla_solve_host_block')
      import
      type(c_ptr), value :: solver
      type(c_ptr), value :: shape
      type(c_ptr), value :: b
      type(c_ptr), value :: x
      type(c_ptr), value :: report
      integer(c_int) :: c_kryla_solve_host_block
    end function
    function c_kryla_solver_get_iterate(solver, x) bind(C, name='kryla_solver_get_iterate')
      import
      type(c_ptr), value :: solver
      type(c_ptr), value :: x
      integer(c_int) :: c_kryla_solver_get_iterate
    end function
    function c_kryla_solver_write_graph(solver, path) bind(C, name='kryla_solver_write_graph')
      import
      type(c_ptr), value :: solver
      type(c_ptr), value :: path
      integer(c_int) :: c_kryla_solver_write_graph
    end function
    function c_kryla_reason_name(reason) bind(C, name='kryla_reason_name')
      import
      integer(c_int), value :: reason
      type(c_ptr) :: c_kryla_reason_name
    end function
    subroutine c_kryla_solver_destroy(solver) bind(C, name='kryla_solver_destroy')
      import
      type(c_ptr), value :: solver
    end subroutine
    function c_kryla_vector_combine(terms, count, y) bind(C, name='kryla_vector_combine')
      import
      type(c_ptr), value :: terms
      integer(c_int), value :: count
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_vector_combine
    end function
    function c_kryla_vector_axpby(a, x, b, y) bind(C, name='kryla_vector_axpby')
      import
      type(kryla_scalar), value :: a
      type(c_ptr), value :: x
      type(kryla_scalar), value :: b
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_vector_axpby
    end function
    function c_kryla_vector_map(f, x, y) bind(C, name='kryla_vector_map')
      import
      integer(c_int), value :: f
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_vector_map
    end function
    function c_kryla_vector_reduce(kind, x, y, on_host, on_device) bind(C, &
        name='kryla_vector_reduce')
      import
      integer(c_int), value :: kind
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      type(c_ptr), value :: on_host
      type(c_ptr), value :: on_device
      integer(c_int) :: c_kryla_vector_reduce
    end function
    function c_kryla_vector_combine_reduce(terms, count, y, kind, w, on_host, on_device) bind(C, &
        name='kryla_vector_combine_reduce')
      import
      type(c_ptr), value :: terms
      integer(c_int), value :: count
      type(c_ptr), value :: y
      integer(c_int), value :: kind
      type(c_ptr), value :: w
      type(c_ptr), value :: on_host
      type(c_ptr), value :: on_device
      integer(c_int) :: c_kryla_vector_combine_reduce
    end function
    function c_kryla_vector_merge(op, x, y) bind(C, name='kryla_vector_merge')
      import
      integer(c_int), value :: op
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_vector_merge
    end function
    function c_kryla_indices_create(ctx, type, count, indices, base, range, p) bind(C, &
        name='kryla_indices_create')
      import
      type(c_ptr), value :: ctx
      integer(c_int), value :: type
      integer(c_int64_t), value :: count
      type(c_ptr), value :: indices
      integer(c_int), value :: base
      integer(c_int64_t), value :: range
      type(c_ptr), value :: p
      integer(c_int) :: c_kryla_indices_create
    end function
    subroutine c_kryla_indices_destroy(p) bind(C, name='kryla_indices_destroy')
      import
      type(c_ptr), value :: p
    end subroutine
    function c_kryla_vector_gather(op, p, x, y) bind(C, name='kryla_vector_gather')
      import
      integer(c_int), value :: op
      type(c_ptr), value :: p
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_vector_gather
    end function
    function c_kryla_vector_scatter(op, p, x, y) bind(C, name='kryla_vector_scatter')
      import
      integer(c_int), value :: op
      type(c_ptr), value :: p
      type(c_ptr), value :: x
      type(c_ptr), value :: y
      integer(c_int) :: c_kryla_vector_scatter
    end function
    function c_kryla_vector_restrict_pressure(block, weights, fine, pressure) bind(C, &
        name='kryla_vector_restrict_pressure')
      import
      integer(c_int), value :: block
      type(c_ptr), value :: weights
      type(c_ptr), value :: fine
      type(c_ptr), value :: pressure
      integer(c_int) :: c_kryla_vector_restrict_pressure
    end function
    function c_kryla_vector_correct_pressure(block, position, pressure, fine) bind(C, &
        name='kryla_vector_correct_pressure')
      import
      integer(c_int), value :: block
      integer(c_int), value :: position
      type(c_ptr), value :: pressure
      type(c_ptr), value :: fine
      integer(c_int) :: c_kryla_vector_correct_pressure
    end function
    function c_kryla_vector_prolong(block, aggregates, coarse, fine) bind(C, &
        name='kryla_vector_prolong')
      import
      integer(c_int), value :: block
      type(c_ptr), value :: aggregates
      type(c_ptr), value :: coarse
      type(c_ptr), value :: fine
      integer(c_int) :: c_kryla_vector_prolong
    end function
    function c_kryla_splines_create(grid, extra_points, splines, error) bind(C, &
        name='kryla_splines_create')
      import
      type(c_ptr), value :: grid
      integer(c_int), value :: extra_points
      type(c_ptr), value :: splines
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_splines_create
    end function
    subroutine c_kryla_splines_destroy(splines) bind(C, name='kryla_splines_destroy')
      import
      type(c_ptr), value :: splines
    end subroutine
    function c_kryla_splines_describe(splines, info) bind(C, name='kryla_splines_describe')
      import
      type(c_ptr), value :: splines
      type(c_ptr), value :: info
      integer(c_int) :: c_kryla_splines_describe
    end function
    function c_kryla_splines_at(splines, r, values) bind(C, name='kryla_splines_at')
      import
      type(c_ptr), value :: splines
      real(c_double), value :: r
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_splines_at
    end function
    function c_kryla_splines_matrix(splines, op, band) bind(C, name='kryla_splines_matrix')
      import
      type(c_ptr), value :: splines
      type(c_ptr), value :: op
      type(c_ptr), value :: band
      integer(c_int) :: c_kryla_splines_matrix
    end function
    function c_kryla_splines_expand(splines, f, user, coefficients) bind(C, &
        name='kryla_splines_expand')
      import
      type(c_ptr), value :: splines
      type(c_funptr), value :: f
      type(c_ptr), value :: user
      type(c_ptr), value :: coefficients
      integer(c_int) :: c_kryla_splines_expand
    end function
    function c_kryla_splines_repulsion(splines, lambda, rows) bind(C, &
        name='kryla_splines_repulsion')
      import
      type(c_ptr), value :: splines
      integer(c_int), value :: lambda
      type(c_ptr), value :: rows
      integer(c_int) :: c_kryla_splines_repulsion
    end function
    function c_kryla_wigner_3j(j1, j2, j3, m1, m2, m3) bind(C, name='kryla_wigner_3j')
      import
      integer(c_int), value :: j1
      integer(c_int), value :: j2
      integer(c_int), value :: j3
      integer(c_int), value :: m1
      integer(c_int), value :: m2
      integer(c_int), value :: m3
      real(c_double) :: c_kryla_wigner_3j
    end function
    function c_kryla_wigner_6j(j1, j2, j3, j4, j5, j6) bind(C, name='kryla_wigner_6j')
      import
      integer(c_int), value :: j1
      integer(c_int), value :: j2
      integer(c_int), value :: j3
      integer(c_int), value :: j4
      integer(c_int), value :: j5
      integer(c_int), value :: j6
      real(c_double) :: c_kryla_wigner_6j
    end function
    function c_kryla_angular_coupling(lambda, L, a, b) bind(C, name='kryla_angular_coupling')
      import
      integer(c_int), value :: lambda
      integer(c_int), value :: L
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      real(c_double) :: c_kryla_angular_coupling
    end function
    function c_kryla_atom_create(options, atom, error) bind(C, name='kryla_atom_create')
      import
      type(c_ptr), value :: options
      type(c_ptr), value :: atom
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_atom_create
    end function
    subroutine c_kryla_atom_destroy(atom) bind(C, name='kryla_atom_destroy')
      import
      type(c_ptr), value :: atom
    end subroutine
    function c_kryla_atom_splines(atom) bind(C, name='kryla_atom_splines')
      import
      type(c_ptr), value :: atom
      type(c_ptr) :: c_kryla_atom_splines
    end function
    function c_kryla_atom_diagonals(atom, weights, L, a, b, values) bind(C, &
        name='kryla_atom_diagonals')
      import
      type(c_ptr), value :: atom
      type(c_ptr), value :: weights
      integer(c_int), value :: L
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: values
      integer(c_int) :: c_kryla_atom_diagonals
    end function
    function c_kryla_pair_create(ctx, atom, symmetry, pair) bind(C, name='kryla_pair_create')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: atom
      type(c_ptr), value :: symmetry
      type(c_ptr), value :: pair
      integer(c_int) :: c_kryla_pair_create
    end function
    subroutine c_kryla_pair_destroy(pair) bind(C, name='kryla_pair_destroy')
      import
      type(c_ptr), value :: pair
    end subroutine
    function c_kryla_pair_describe(pair, info) bind(C, name='kryla_pair_describe')
      import
      type(c_ptr), value :: pair
      type(c_ptr), value :: info
      integer(c_int) :: c_kryla_pair_describe
    end function
    function c_kryla_pair_operator(pair, spin, weights, A) bind(C, name='kryla_pair_operator')
      import
      type(c_ptr), value :: pair
      integer(c_int), value :: spin
      type(c_ptr), value :: weights
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_pair_operator
    end function
    function c_kryla_pair_preconditioner(pair, spin, energy, M) bind(C, &
        name='kryla_pair_preconditioner')
      import
      type(c_ptr), value :: pair
      integer(c_int), value :: spin
      type(kryla_complex), value :: energy
      type(c_ptr), value :: M
      integer(c_int) :: c_kryla_pair_preconditioner
    end function
    function c_kryla_pair_pack(pair, spin, X, packed) bind(C, name='kryla_pair_pack')
      import
      type(c_ptr), value :: pair
      integer(c_int), value :: spin
      type(c_ptr), value :: X
      type(c_ptr), value :: packed
      integer(c_int) :: c_kryla_pair_pack
    end function
    function c_kryla_pair_unpack(pair, spin, packed, X) bind(C, name='kryla_pair_unpack')
      import
      type(c_ptr), value :: pair
      integer(c_int), value :: spin
      type(c_ptr), value :: packed
      type(c_ptr), value :: X
      integer(c_int) :: c_kryla_pair_unpack
    end function
    subroutine c_kryla_levels_defaults(options) bind(C, name='kryla_levels_defaults')
      import
      type(c_ptr), value :: options
    end subroutine
    function c_kryla_levels(ctx, options, levels, report) bind(C, name='kryla_levels')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: options
      type(c_ptr), value :: levels
      type(c_ptr), value :: report
      integer(c_int) :: c_kryla_levels
    end function
    function c_kryla_vector_gemm(gemm, A, B, C) bind(C, name='kryla_vector_gemm')
      import
      type(c_ptr), value :: gemm
      type(c_ptr), value :: A
      type(c_ptr), value :: B
      type(c_ptr), value :: C
      integer(c_int) :: c_kryla_vector_gemm
    end function
    function c_kryla_eigen_solve(problem, values, vectors, report) bind(C, &
        name='kryla_eigen_solve')
      import
      type(c_ptr), value :: problem
      type(c_ptr), value :: values
      type(c_ptr), value :: vectors
      type(c_ptr), value :: report
      integer(c_int) :: c_kryla_eigen_solve
    end function
    function c_kryla_factors_analyse(A, kind, options, F) bind(C, name='kryla_factors_analyse')
      import
      type(c_ptr), value :: A
      integer(c_int), value :: kind
      type(c_ptr), value :: options
      type(c_ptr), value :: F
      integer(c_int) :: c_kryla_factors_analyse
    end function
    function c_kryla_factors_compute(F) bind(C, name='kryla_factors_compute')
      import
      type(c_ptr), value :: F
      integer(c_int) :: c_kryla_factors_compute
    end function
    function c_kryla_factors_solve(F, part, b, x) bind(C, name='kryla_factors_solve')
      import
      type(c_ptr), value :: F
      integer(c_int), value :: part
      type(c_ptr), value :: b
      type(c_ptr), value :: x
      integer(c_int) :: c_kryla_factors_solve
    end function
    function c_kryla_factors_read(F, order, values, sequence) bind(C, name='kryla_factors_read')
      import
      type(c_ptr), value :: F
      integer(c_int), value :: order
      type(c_ptr), value :: values
      type(c_ptr), value :: sequence
      integer(c_int) :: c_kryla_factors_read
    end function
    function c_kryla_factors_describe(F, info) bind(C, name='kryla_factors_describe')
      import
      type(c_ptr), value :: F
      type(c_ptr), value :: info
      integer(c_int) :: c_kryla_factors_describe
    end function
    subroutine c_kryla_factors_destroy(F) bind(C, name='kryla_factors_destroy')
      import
      type(c_ptr), value :: F
    end subroutine
    function c_kryla_graph_begin(ctx) bind(C, name='kryla_graph_begin')
      import
      type(c_ptr), value :: ctx
      integer(c_int) :: c_kryla_graph_begin
    end function
    function c_kryla_graph_end(ctx, graph) bind(C, name='kryla_graph_end')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: graph
      integer(c_int) :: c_kryla_graph_end
    end function
    function c_kryla_graph_run(graph, times) bind(C, name='kryla_graph_run')
      import
      type(c_ptr), value :: graph
      integer(c_int64_t), value :: times
      integer(c_int) :: c_kryla_graph_run
    end function
    function c_kryla_graph_write(graph, path) bind(C, name='kryla_graph_write')
      import
      type(c_ptr), value :: graph
      type(c_ptr), value :: path
      integer(c_int) :: c_kryla_graph_write
    end function
    subroutine c_kryla_graph_destroy(graph) bind(C, name='kryla_graph_destroy')
      import
      type(c_ptr), value :: graph
    end subroutine
    function c_kryla_trace_write(ctx, path) bind(C, name='kryla_trace_write')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: path
      integer(c_int) :: c_kryla_trace_write
    end function
    function c_kryla_model(index) bind(C, name='kryla_model')
      import
      integer(c_int), value :: index
      type(c_ptr) :: c_kryla_model
    end function
    function c_kryla_sparse_read(name, sparse, error) bind(C, name='kryla_sparse_read')
      import
      type(c_ptr), value :: name
      type(c_ptr), value :: sparse
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_sparse_read
    end function
    subroutine c_kryla_sparse_free(sparse) bind(C, name='kryla_sparse_free')
      import
      type(c_ptr), value :: sparse
    end subroutine
    function c_kryla_csr_write(csr, path, error) bind(C, name='kryla_csr_write')
      import
      type(c_ptr), value :: csr
      type(c_ptr), value :: path
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_csr_write
    end function
    function c_kryla_dense_read(path, dense, error) bind(C, name='kryla_dense_read')
      import
      type(c_ptr), value :: path
      type(c_ptr), value :: dense
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_dense_read
    end function
    subroutine c_kryla_dense_free(dense) bind(C, name='kryla_dense_free')
      import
      type(c_ptr), value :: dense
    end subroutine
    function c_kryla_dense_write(dense, path, error) bind(C, name='kryla_dense_write')
      import
      type(c_ptr), value :: dense
      type(c_ptr), value :: path
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_dense_write
    end function
    function c_kryla_file_write(path, data, bytes, error) bind(C, name='kryla_file_write')
      import
      type(c_ptr), value :: path
      type(c_ptr), value :: data
      integer(c_int64_t), value :: bytes
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_file_write
    end function
    function c_kryla_matrix_from_sparse(ctx, sparse, options, A) bind(C, &
        name='kryla_matrix_from_sparse')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: sparse
      type(c_ptr), value :: options
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_matrix_from_sparse
    end function
    function c_kryla_matrix_load(ctx, name, options, A) bind(C, name='kryla_matrix_load')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: name
      type(c_ptr), value :: options
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_matrix_load
    end function
    function c_kryla_kernel_create(ctx, source, kernel) bind(C, name='kryla_kernel_create')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: source
      type(c_ptr), value :: kernel
      integer(c_int) :: c_kryla_kernel_create
    end function
    subroutine c_kryla_kernel_destroy(kernel) bind(C, name='kryla_kernel_destroy')
      import
      type(c_ptr), value :: kernel
    end subroutine
    function c_kryla_kernel_describe(kernel, info) bind(C, name='kryla_kernel_describe')
      import
      type(c_ptr), value :: kernel
      type(c_ptr), value :: info
      integer(c_int) :: c_kryla_kernel_describe
    end function
    function c_kryla_kernel_run(kernel, launch, arguments, count) bind(C, name='kryla_kernel_run')
      import
      type(c_ptr), value :: kernel
      type(c_ptr), value :: launch
      type(c_ptr), value :: arguments
      integer(c_int), value :: count
      integer(c_int) :: c_kryla_kernel_run
    end function
    function c_kryla_kronecker_create(ctx, sum, A) bind(C, name='kryla_kronecker_create')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: sum
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_kronecker_create
    end function
    function c_kryla_block_system_create(ctx, terms, count, properties, A) bind(C, &
        name='kryla_block_system_create')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: terms
      integer(c_int), value :: count
      integer(c_int), value :: properties
      type(c_ptr), value :: A
      integer(c_int) :: c_kryla_block_system_create
    end function
    function c_kryla_operator_set_coefficients(A, coefficients, count) bind(C, &
        name='kryla_operator_set_coefficients')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: coefficients
      integer(c_int), value :: count
      integer(c_int) :: c_kryla_operator_set_coefficients
    end function
    function c_kryla_eigenbases_create(pencils, count, bases, error) bind(C, &
        name='kryla_eigenbases_create')
      import
      type(c_ptr), value :: pencils
      integer(c_int), value :: count
      type(c_ptr), value :: bases
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_eigenbases_create
    end function
    function c_kryla_eigenbases_get(bases, index, basis) bind(C, name='kryla_eigenbases_get')
      import
      type(c_ptr), value :: bases
      integer(c_int), value :: index
      type(c_ptr), value :: basis
      integer(c_int) :: c_kryla_eigenbases_get
    end function
    subroutine c_kryla_eigenbases_destroy(bases) bind(C, name='kryla_eigenbases_destroy')
      import
      type(c_ptr), value :: bases
    end subroutine
    function c_kryla_kronecker_inverse_create(ctx, inverse, M) bind(C, &
        name='kryla_kronecker_inverse_create')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: inverse
      type(c_ptr), value :: M
      integer(c_int) :: c_kryla_kronecker_inverse_create
    end function
    function c_kryla_kronecker_inverse_set_shift(M, shift, exchange) bind(C, &
        name='kryla_kronecker_inverse_set_shift')
      import
      type(c_ptr), value :: M
      type(kryla_complex), value :: shift
      integer(c_int), value :: exchange
      integer(c_int) :: c_kryla_kronecker_inverse_set_shift
    end function
    function c_kryla_matrix_set_near_null(A, vectors) bind(C, name='kryla_matrix_set_near_null')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: vectors
      integer(c_int) :: c_kryla_matrix_set_near_null
    end function
    function c_kryla_matrix_set_pressure_weights(A, weights) bind(C, &
        name='kryla_matrix_set_pressure_weights')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: weights
      integer(c_int) :: c_kryla_matrix_set_pressure_weights
    end function
    function c_kryla_amg_prolongator(M, level, P) bind(C, name='kryla_amg_prolongator')
      import
      type(c_ptr), value :: M
      integer(c_int), value :: level
      type(c_ptr), value :: P
      integer(c_int) :: c_kryla_amg_prolongator
    end function
    function c_kryla_state_name(state) bind(C, name='kryla_state_name')
      import
      integer(c_int), value :: state
      type(c_ptr) :: c_kryla_state_name
    end function
    function c_kryla_state_index(name) bind(C, name='kryla_state_index')
      import
      type(c_ptr), value :: name
      integer(c_int) :: c_kryla_state_index
    end function
    subroutine c_kryla_scatter_defaults(options) bind(C, name='kryla_scatter_defaults')
      import
      type(c_ptr), value :: options
    end subroutine
    function c_kryla_sweep_create(options, sweep, error) bind(C, name='kryla_sweep_create')
      import
      type(c_ptr), value :: options
      type(c_ptr), value :: sweep
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_sweep_create
    end function
    function c_kryla_sweep_check_final(sweep, state, error) bind(C, &
        name='kryla_sweep_check_final')
      import
      type(c_ptr), value :: sweep
      integer(c_int), value :: state
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_sweep_check_final
    end function
    function c_kryla_sweep_run(sweep, ctx, monitor, user) bind(C, name='kryla_sweep_run')
      import
      type(c_ptr), value :: sweep
      type(c_ptr), value :: ctx
      type(c_funptr), value :: monitor
      type(c_ptr), value :: user
      integer(c_int) :: c_kryla_sweep_run
    end function
    function c_kryla_sweep_read(paths, count, sweep, error) bind(C, name='kryla_sweep_read')
      import
      type(c_ptr), value :: paths
      integer(c_int), value :: count
      type(c_ptr), value :: sweep
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_sweep_read
    end function
    function c_kryla_sweep_write(sweep, path, error) bind(C, name='kryla_sweep_write')
      import
      type(c_ptr), value :: sweep
      type(c_ptr), value :: path
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_sweep_write
    end function
    function c_kryla_sweep_describe(sweep, info) bind(C, name='kryla_sweep_describe')
      import
      type(c_ptr), value :: sweep
      type(c_ptr), value :: info
      integer(c_int) :: c_kryla_sweep_describe
    end function
    function c_kryla_sweep_differential(sweep, sum, state, degrees, count, values, error) bind(C, &
        name='kryla_sweep_differential')
      import
      type(c_ptr), value :: sweep
      integer(c_int), value :: sum
      integer(c_int), value :: state
      type(c_ptr), value :: degrees
      integer(c_int), value :: count
      type(c_ptr), value :: values
      type(c_ptr), value :: error
      integer(c_int) :: c_kryla_sweep_differential
    end function
    subroutine c_kryla_sweep_destroy(sweep) bind(C, name='kryla_sweep_destroy')
      import
      type(c_ptr), value :: sweep
    end subroutine
    function c_kryla_host_run(ctx, call) bind(C, name='kryla_host_run')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: call
      integer(c_int) :: c_kryla_host_run
    end function
    function c_kryla_operator_from_halo(interior, halo, out) bind(C, &
        name='kryla_operator_from_halo')
      import
      type(c_ptr), value :: interior
      type(c_ptr), value :: halo
      type(c_ptr), value :: out
      integer(c_int) :: c_kryla_operator_from_halo
    end function
    function c_kryla_operator_set_team(A, team) bind(C, name='kryla_operator_set_team')
      import
      type(c_ptr), value :: A
      type(c_ptr), value :: team
      integer(c_int) :: c_kryla_operator_set_team
    end function
    function c_kryla_context_adopt(queue, options, ctx) bind(C, name='kryla_context_adopt')
      import
      type(c_ptr), value :: queue
      type(c_ptr), value :: options
      type(c_ptr), value :: ctx
      integer(c_int) :: c_kryla_context_adopt
    end function
    function c_kryla_array_wrap(ctx, memory, array) bind(C, name='kryla_array_wrap')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: memory
      type(c_ptr), value :: array
      integer(c_int) :: c_kryla_array_wrap
    end function
    function c_kryla_context_wait_for(ctx, events, count) bind(C, name='kryla_context_wait_for')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: events
      integer(c_int), value :: count
      integer(c_int) :: c_kryla_context_wait_for
    end function
    function c_kryla_context_event(ctx, event) bind(C, name='kryla_context_event')
      import
      type(c_ptr), value :: ctx
      type(c_ptr), value :: event
      integer(c_int) :: c_kryla_context_event
    end function
  end interface
end module
