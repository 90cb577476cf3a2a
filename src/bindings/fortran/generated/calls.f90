! Written by ./dev bindings from include/kryla/. Do not edit.

module kryla_handles
  use kryla_support, only: kryla_handle
  implicit none

  type, extends(kryla_handle) :: kryla_context
  end type

  type, extends(kryla_handle) :: kryla_vector
  end type

  type, extends(kryla_handle) :: kryla_array
  end type

  type, extends(kryla_handle) :: kryla_operator
  end type

  type, extends(kryla_handle) :: kryla_solver
  end type

  type, extends(kryla_handle) :: kryla_indices
  end type

  type, extends(kryla_handle) :: kryla_splines
  end type

  type, extends(kryla_handle) :: kryla_atom
  end type

  type, extends(kryla_handle) :: kryla_pair
  end type

  type, extends(kryla_handle) :: kryla_factors
  end type

  type, extends(kryla_handle) :: kryla_graph
  end type

  type, extends(kryla_handle) :: kryla_kernel
  end type

  type, extends(kryla_handle) :: kryla_eigenbases
  end type

  type, extends(kryla_handle) :: kryla_sweep
  end type
end module

! The functions that have no hand-written form.
module kryla_calls
  use kryla_c
  use kryla_support
  use kryla_handles
  implicit none
  private

  public :: kryla_version
  public :: kryla_status_name
  public :: kryla_type_size
  public :: kryla_parallel_for
  public :: kryla_option
  public :: kryla_options_check
  public :: kryla_devices
  public :: kryla_context_create
  public :: kryla_context_destroy
  public :: kryla_last_error
  public :: kryla_set_error
  public :: kryla_context_device
  public :: kryla_context_traits
  public :: kryla_context_store_traits
  public :: kryla_context_notice
  public :: kryla_context_statistics
  public :: kryla_context_finish
  public :: kryla_context_trim
  public :: kryla_context_set_log
  public :: kryla_vector_create_block
  public :: kryla_vector_view
  public :: kryla_vector_destroy
  public :: kryla_vector_shape
  public :: kryla_vector_copy
  public :: kryla_array_create
  public :: kryla_array_destroy
  public :: kryla_array_write
  public :: kryla_array_read
  public :: kryla_vector_on_array
  public :: kryla_apply
  public :: kryla_apply_fused
  public :: kryla_residual
  public :: kryla_operator_describe
  public :: kryla_operator_destroy
  public :: kryla_matrix_from_device_csr
  public :: kryla_matrix_update_typed
  public :: kryla_matrix_update_from_device
  public :: kryla_matrix_multiply
  public :: kryla_matrix_multiply_update
  public :: kryla_matrix_describe
  public :: kryla_matrix_destroy
  public :: kryla_solver_create
  public :: kryla_solver_create_with
  public :: kryla_precond_create
  public :: kryla_solver_set_options
  public :: kryla_solver_set_monitor
  public :: kryla_solve
  public :: kryla_solve_host_block
  public :: kryla_solver_get_iterate
  public :: kryla_solver_write_graph
  public :: kryla_reason_name
  public :: kryla_solver_destroy
  public :: kryla_vector_combine
  public :: kryla_vector_axpby
  public :: kryla_vector_map
  public :: kryla_vector_reduce
  public :: kryla_vector_combine_reduce
  public :: kryla_vector_merge
  public :: kryla_indices_destroy
  public :: kryla_vector_gather
  public :: kryla_vector_scatter
  public :: kryla_vector_restrict_pressure
  public :: kryla_vector_correct_pressure
  public :: kryla_vector_prolong
  public :: kryla_splines_destroy
  public :: kryla_splines_describe
  public :: kryla_splines_at
  public :: kryla_splines_matrix
  public :: kryla_splines_expand
  public :: kryla_splines_repulsion
  public :: kryla_wigner_3j
  public :: kryla_wigner_6j
  public :: kryla_angular_coupling
  public :: kryla_atom_destroy
  public :: kryla_atom_splines
  public :: kryla_atom_diagonals
  public :: kryla_pair_create
  public :: kryla_pair_destroy
  public :: kryla_pair_describe
  public :: kryla_pair_operator
  public :: kryla_pair_preconditioner
  public :: kryla_pair_pack
  public :: kryla_pair_unpack
  public :: kryla_levels_defaults
  public :: kryla_vector_gemm
  public :: kryla_factors_analyse
  public :: kryla_factors_compute
  public :: kryla_factors_solve
  public :: kryla_factors_describe
  public :: kryla_factors_destroy
  public :: kryla_graph_begin
  public :: kryla_graph_end
  public :: kryla_graph_run
  public :: kryla_graph_write
  public :: kryla_graph_destroy
  public :: kryla_trace_write
  public :: kryla_model
  public :: kryla_sparse_read
  public :: kryla_sparse_free
  public :: kryla_csr_write
  public :: kryla_dense_read
  public :: kryla_dense_free
  public :: kryla_dense_write
  public :: kryla_file_write
  public :: kryla_matrix_from_sparse
  public :: kryla_matrix_load
  public :: kryla_kernel_destroy
  public :: kryla_kernel_describe
  public :: kryla_kernel_run
  public :: kryla_operator_set_coefficients
  public :: kryla_eigenbases_get
  public :: kryla_eigenbases_destroy
  public :: kryla_kronecker_inverse_set_shift
  public :: kryla_matrix_set_near_null
  public :: kryla_matrix_set_pressure_weights
  public :: kryla_amg_prolongator
  public :: kryla_state_name
  public :: kryla_state_index
  public :: kryla_scatter_defaults
  public :: kryla_sweep_check_final
  public :: kryla_sweep_run
  public :: kryla_sweep_write
  public :: kryla_sweep_describe
  public :: kryla_sweep_differential
  public :: kryla_sweep_destroy
  public :: kryla_host_run
  public :: kryla_operator_from_halo
  public :: kryla_operator_set_team
  public :: kryla_context_adopt
  public :: kryla_array_wrap
  public :: kryla_context_wait_for
  public :: kryla_context_event

  interface kryla_apply
    module procedure plain_kryla_apply
  end interface

  interface kryla_solve
    module procedure plain_kryla_solve
  end interface

  interface kryla_factors_solve
    module procedure plain_kryla_factors_solve
  end interface

contains

  recursive function kryla_version() result(answer)
    character(:), allocatable :: answer
    answer = kryla_string(c_kryla_version())
  end function

  recursive function kryla_status_name(status) result(answer)
    integer, intent(in) :: status
    character(:), allocatable :: answer
    answer = kryla_string(c_kryla_status_name(int(status, c_int)))
  end function

  recursive function kryla_type_size(type) result(answer)
    integer, intent(in) :: type
    integer(c_int) :: answer
    answer = c_kryla_type_size(int(type, c_int))
  end function

  recursive subroutine kryla_parallel_for(count, work, user)
    integer, intent(in) :: count
    type(c_funptr), intent(in) :: work
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: user_c
    user_c = c_null_ptr
    if (present(user)) user_c = user
    call c_kryla_parallel_for(int(count, c_int64_t), work, user_c)
  end subroutine

  recursive function kryla_option(index) result(answer)
    integer, intent(in) :: index
    type(kryla_option_info), pointer :: answer
    type(c_ptr) :: found
    found = c_kryla_option(int(index - 1, c_int))
    answer => null()
    if (c_associated(found)) call c_f_pointer(found, answer)
  end function

  recursive subroutine kryla_options_check(options, status, message)
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_options_check(c_loc(options_c), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_devices(devices, capacity, count, options, status, message)
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_device_info), intent(inout), target :: devices(*)
    integer, intent(in) :: capacity
    integer(c_int), intent(inout), target :: count
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_devices(c_loc(options_c), c_loc(devices), int(capacity, c_int), c_loc(count), &
        c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_context_create(ctx, options, status, message)
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_context), intent(out), target :: ctx
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_context_create(c_loc(options_c), c_loc(ctx%ptr))
    ctx%context = ctx%ptr
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_context_destroy(ctx)
    type(kryla_context), intent(inout) :: ctx
    call c_kryla_context_destroy(ctx%ptr)
    ctx = kryla_context()
  end subroutine

  recursive function kryla_last_error(ctx) result(answer)
    type(kryla_context), intent(in) :: ctx
    character(:), allocatable :: answer
    answer = kryla_string(c_kryla_last_error(ctx%ptr))
  end function

  recursive subroutine kryla_set_error(ctx, new_status, new_message, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(in) :: new_status
    character(*), intent(in) :: new_message
    character(kind=c_char), allocatable, target :: new_message_c(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(new_message, new_message_c)
    code = c_kryla_set_error(ctx%ptr, int(new_status, c_int), c_loc(new_message_c))
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_context_device(ctx, device, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_device_info), intent(inout), target :: device
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_context_device(ctx%ptr, c_loc(device))
    call conclude(code, ctx, status, message)
  end subroutine

  recursive function kryla_context_traits(ctx) result(answer)
    type(kryla_context), intent(in) :: ctx
    character(:), allocatable :: answer
    answer = kryla_string(c_kryla_context_traits(ctx%ptr))
  end function

  recursive subroutine kryla_context_store_traits(ctx, traits, status, message)
    type(kryla_context), intent(in) :: ctx
    character(*), intent(in) :: traits
    character(kind=c_char), allocatable, target :: traits_c(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(traits, traits_c)
    code = c_kryla_context_store_traits(ctx%ptr, c_loc(traits_c))
    call conclude(code, ctx, status, message)
  end subroutine

  recursive function kryla_context_notice(ctx) result(answer)
    type(kryla_context), intent(in) :: ctx
    character(:), allocatable :: answer
    answer = kryla_string(c_kryla_context_notice(ctx%ptr))
  end function

  recursive subroutine kryla_context_statistics(ctx, statistics, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_statistics), intent(inout), target :: statistics
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_context_statistics(ctx%ptr, c_loc(statistics))
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_context_finish(ctx, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_context_finish(ctx%ptr)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_context_trim(ctx, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_context_trim(ctx%ptr)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_context_set_log(ctx, level, log, user, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(in) :: level
    procedure(kryla_log_function), optional :: log
    type(c_funptr) :: log_c
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: user_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    log_c = c_null_funptr
    if (present(log)) log_c = c_funloc(log)
    user_c = c_null_ptr
    if (present(user)) user_c = user
    code = c_kryla_context_set_log(ctx%ptr, int(level, c_int), log_c, user_c)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_vector_create_block(ctx, shape, values, vector, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_shape), intent(in), target :: shape
    type(c_ptr), intent(in) :: values
    type(kryla_vector), intent(out), target :: vector
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_create_block(ctx%ptr, c_loc(shape), values, c_loc(vector%ptr))
    call inherit(ctx, vector)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_vector_view(parent, first_row, rows, first_col, cols, view, status, &
      message)
    type(kryla_vector), intent(in) :: parent
    integer, intent(in) :: first_row
    integer, intent(in) :: rows
    integer, intent(in) :: first_col
    integer, intent(in) :: cols
    type(kryla_vector), intent(out), target :: view
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_view(parent%ptr, int(first_row - 1, c_int64_t), int(rows, c_int64_t), &
        int(first_col - 1, c_int64_t), int(cols, c_int64_t), c_loc(view%ptr))
    call inherit(parent, view)
    call conclude(code, parent, status, message)
  end subroutine

  recursive subroutine kryla_vector_destroy(vector)
    type(kryla_vector), intent(inout) :: vector
    call c_kryla_vector_destroy(vector%ptr)
    vector = kryla_vector()
  end subroutine

  recursive subroutine kryla_vector_shape(vector, shape, status, message)
    type(kryla_vector), intent(in) :: vector
    type(kryla_shape), intent(inout), target :: shape
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_shape(vector%ptr, c_loc(shape))
    call conclude(code, vector, status, message)
  end subroutine

  recursive subroutine kryla_vector_copy(x, y, status, message)
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_copy(x%ptr, y%ptr)
    call conclude(code, x, status, message)
  end subroutine

  recursive subroutine kryla_array_create(ctx, bytes, values, array, status, message)
    type(kryla_context), intent(in) :: ctx
    integer(c_int64_t), intent(in) :: bytes
    type(c_ptr), intent(in) :: values
    type(kryla_array), intent(out), target :: array
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_array_create(ctx%ptr, bytes, values, c_loc(array%ptr))
    call inherit(ctx, array)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_array_destroy(array)
    type(kryla_array), intent(inout) :: array
    call c_kryla_array_destroy(array%ptr)
    array = kryla_array()
  end subroutine

  recursive subroutine kryla_array_write(array, offset, bytes, values, status, message)
    type(kryla_array), intent(in) :: array
    integer(c_int64_t), intent(in) :: offset
    integer(c_int64_t), intent(in) :: bytes
    type(c_ptr), intent(in) :: values
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_array_write(array%ptr, offset, bytes, values)
    call conclude(code, array, status, message)
  end subroutine

  recursive subroutine kryla_array_read(array, offset, bytes, values, status, message)
    type(kryla_array), intent(in) :: array
    integer(c_int64_t), intent(in) :: offset
    integer(c_int64_t), intent(in) :: bytes
    type(c_ptr), intent(in) :: values
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_array_read(array%ptr, offset, bytes, values)
    call conclude(code, array, status, message)
  end subroutine

  recursive subroutine kryla_vector_on_array(array, shape, vector, status, message)
    type(kryla_array), intent(in) :: array
    type(kryla_shape), intent(in), target :: shape
    type(kryla_vector), intent(out), target :: vector
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_on_array(array%ptr, c_loc(shape), c_loc(vector%ptr))
    call inherit(array, vector)
    call conclude(code, array, status, message)
  end subroutine

  recursive subroutine plain_kryla_apply(A, x, y, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_apply(A%ptr, x%ptr, y%ptr)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_apply_fused(A, x, y, fused, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: y
    type(kryla_fused), intent(in), target :: fused
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_apply_fused(A%ptr, x%ptr, y%ptr, c_loc(fused))
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_residual(A, x, b, r, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: b
    type(kryla_vector), intent(in) :: r
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_residual(A%ptr, x%ptr, b%ptr, r%ptr)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_operator_describe(A, info, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_operator_info), intent(inout), target :: info
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_operator_describe(A%ptr, c_loc(info))
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_operator_destroy(A)
    type(kryla_operator), intent(inout) :: A
    call c_kryla_operator_destroy(A%ptr)
    A = kryla_operator()
  end subroutine

  recursive subroutine kryla_matrix_from_device_csr(ctx, csr, A, options, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_csr), intent(in), target :: csr
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_operator), intent(out), target :: A
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_matrix_from_device_csr(ctx%ptr, c_loc(csr), c_loc(options_c), c_loc(A%ptr))
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_matrix_update_typed(A, type, count, values, status, message)
    type(kryla_operator), intent(in) :: A
    integer, intent(in) :: type
    integer, intent(in) :: count
    type(c_ptr), intent(in) :: values
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_matrix_update_typed(A%ptr, int(type, c_int), int(count, c_int64_t), values)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_matrix_update_from_device(A, values, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_array), intent(in) :: values
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_matrix_update_from_device(A%ptr, values%ptr)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_matrix_multiply(A, transpose_a, B, C, options, status, message)
    type(kryla_operator), intent(in) :: A
    integer, intent(in) :: transpose_a
    type(kryla_operator), intent(in) :: B
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_operator), intent(out), target :: C
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_matrix_multiply(A%ptr, int(transpose_a, c_int), B%ptr, c_loc(options_c), &
        c_loc(C%ptr))
    call inherit(A, C)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_matrix_multiply_update(A, B, C, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_operator), intent(in) :: B
    type(kryla_operator), intent(in) :: C
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_matrix_multiply_update(A%ptr, B%ptr, C%ptr)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_matrix_describe(A, info, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_matrix_info), intent(inout), target :: info
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_matrix_describe(A%ptr, c_loc(info))
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_matrix_destroy(A)
    type(kryla_operator), intent(inout) :: A
    call c_kryla_matrix_destroy(A%ptr)
    A = kryla_operator()
  end subroutine

  recursive subroutine kryla_solver_create(A, solver, options, status, message)
    type(kryla_operator), intent(in) :: A
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_solver), intent(out), target :: solver
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_solver_create(A%ptr, c_loc(options_c), c_loc(solver%ptr))
    call inherit(A, solver)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_solver_create_with(A, M, solver, options, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_operator), intent(in) :: M
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_solver), intent(out), target :: solver
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_solver_create_with(A%ptr, M%ptr, c_loc(options_c), c_loc(solver%ptr))
    call inherit(A, solver)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_precond_create(A, M, options, status, message)
    type(kryla_operator), intent(in) :: A
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_operator), intent(out), target :: M
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_precond_create(A%ptr, c_loc(options_c), c_loc(M%ptr))
    call inherit(A, M)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_solver_set_options(solver, options, status, message)
    type(kryla_solver), intent(in) :: solver
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_solver_set_options(solver%ptr, c_loc(options_c))
    call conclude(code, solver, status, message)
  end subroutine

  recursive subroutine kryla_solver_set_monitor(solver, monitor, user, status, message)
    type(kryla_solver), intent(in) :: solver
    procedure(kryla_monitor), optional :: monitor
    type(c_funptr) :: monitor_c
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: user_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    monitor_c = c_null_funptr
    if (present(monitor)) monitor_c = c_funloc(monitor)
    user_c = c_null_ptr
    if (present(user)) user_c = user
    code = c_kryla_solver_set_monitor(solver%ptr, monitor_c, user_c)
    call conclude(code, solver, status, message)
  end subroutine

  recursive subroutine plain_kryla_solve(solver, b, x, report, status, message)
    type(kryla_solver), intent(in) :: solver
    type(kryla_vector), intent(in) :: b
    type(kryla_vector), intent(in) :: x
    type(kryla_report), intent(inout), target, optional :: report
    type(c_ptr) :: report_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    report_c = c_null_ptr
    if (present(report)) report_c = c_loc(report)
    code = c_kryla_solve(solver%ptr, b%ptr, x%ptr, report_c)
    call conclude(code, solver, status, message)
  end subroutine

  recursive subroutine kryla_solve_host_block(solver, shape, b, x, report, status, message)
    type(kryla_solver), intent(in) :: solver
    type(kryla_shape), intent(in), target :: shape
    type(c_ptr), intent(in) :: b
    type(c_ptr), intent(in) :: x
    type(kryla_report), intent(inout), target, optional :: report
    type(c_ptr) :: report_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    report_c = c_null_ptr
    if (present(report)) report_c = c_loc(report)
    code = c_kryla_solve_host_block(solver%ptr, c_loc(shape), b, x, report_c)
    call conclude(code, solver, status, message)
  end subroutine

  recursive subroutine kryla_solver_get_iterate(solver, x, status, message)
    type(kryla_solver), intent(in) :: solver
    type(kryla_vector), intent(in) :: x
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_solver_get_iterate(solver%ptr, x%ptr)
    call conclude(code, solver, status, message)
  end subroutine

  recursive subroutine kryla_solver_write_graph(solver, path, status, message)
    type(kryla_solver), intent(in) :: solver
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_solver_write_graph(solver%ptr, c_loc(path_c))
    call conclude(code, solver, status, message)
  end subroutine

  recursive function kryla_reason_name(reason) result(answer)
    integer, intent(in) :: reason
    character(:), allocatable :: answer
    answer = kryla_string(c_kryla_reason_name(int(reason, c_int)))
  end function

  recursive subroutine kryla_solver_destroy(solver)
    type(kryla_solver), intent(inout) :: solver
    call c_kryla_solver_destroy(solver%ptr)
    solver = kryla_solver()
  end subroutine

  recursive subroutine kryla_vector_combine(terms, count, y, status, message)
    type(kryla_term), intent(in), target :: terms(*)
    integer, intent(in) :: count
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_combine(c_loc(terms), int(count, c_int), y%ptr)
    call conclude(code, y, status, message)
  end subroutine

  recursive subroutine kryla_vector_axpby(a, x, b, y, status, message)
    type(kryla_scalar), intent(in) :: a
    type(kryla_vector), intent(in) :: x
    type(kryla_scalar), intent(in) :: b
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_axpby(a, x%ptr, b, y%ptr)
    call conclude(code, x, status, message)
  end subroutine

  recursive subroutine kryla_vector_map(f, x, y, status, message)
    integer, intent(in) :: f
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_map(int(f, c_int), x%ptr, y%ptr)
    call conclude(code, x, status, message)
  end subroutine

  recursive subroutine kryla_vector_reduce(kind, x, y, on_host, on_device, status, message)
    integer, intent(in) :: kind
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in), optional :: y
    type(c_ptr) :: y_c
    complex(c_double_complex), intent(inout), target, optional :: on_host(*)
    type(c_ptr) :: on_host_c
    type(kryla_vector), intent(in), optional :: on_device
    type(c_ptr) :: on_device_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    y_c = c_null_ptr
    if (present(y)) y_c = y%ptr
    on_host_c = c_null_ptr
    if (present(on_host)) on_host_c = c_loc(on_host)
    on_device_c = c_null_ptr
    if (present(on_device)) on_device_c = on_device%ptr
    code = c_kryla_vector_reduce(int(kind, c_int), x%ptr, y_c, on_host_c, on_device_c)
    call conclude(code, x, status, message)
  end subroutine

  recursive subroutine kryla_vector_combine_reduce(terms, count, y, kind, w, on_host, on_device, &
      status, message)
    type(kryla_term), intent(in), target :: terms(*)
    integer, intent(in) :: count
    type(kryla_vector), intent(in) :: y
    integer, intent(in) :: kind
    type(kryla_vector), intent(in), optional :: w
    type(c_ptr) :: w_c
    complex(c_double_complex), intent(inout), target, optional :: on_host(*)
    type(c_ptr) :: on_host_c
    type(kryla_vector), intent(in), optional :: on_device
    type(c_ptr) :: on_device_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    w_c = c_null_ptr
    if (present(w)) w_c = w%ptr
    on_host_c = c_null_ptr
    if (present(on_host)) on_host_c = c_loc(on_host)
    on_device_c = c_null_ptr
    if (present(on_device)) on_device_c = on_device%ptr
    code = c_kryla_vector_combine_reduce(c_loc(terms), int(count, c_int), y%ptr, int(kind, c_int), &
        w_c, on_host_c, on_device_c)
    call conclude(code, y, status, message)
  end subroutine

  recursive subroutine kryla_vector_merge(op, x, y, status, message)
    integer, intent(in) :: op
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_merge(int(op, c_int), x%ptr, y%ptr)
    call conclude(code, x, status, message)
  end subroutine

  recursive subroutine kryla_indices_destroy(p)
    type(kryla_indices), intent(inout) :: p
    call c_kryla_indices_destroy(p%ptr)
    p = kryla_indices()
  end subroutine

  recursive subroutine kryla_vector_gather(op, p, x, y, status, message)
    integer, intent(in) :: op
    type(kryla_indices), intent(in) :: p
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_gather(int(op, c_int), p%ptr, x%ptr, y%ptr)
    call conclude(code, p, status, message)
  end subroutine

  recursive subroutine kryla_vector_scatter(op, p, x, y, status, message)
    integer, intent(in) :: op
    type(kryla_indices), intent(in) :: p
    type(kryla_vector), intent(in) :: x
    type(kryla_vector), intent(in) :: y
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_scatter(int(op, c_int), p%ptr, x%ptr, y%ptr)
    call conclude(code, p, status, message)
  end subroutine

  recursive subroutine kryla_vector_restrict_pressure(block, weights, fine, pressure, status, &
      message)
    integer, intent(in) :: block
    type(kryla_vector), intent(in) :: weights
    type(kryla_vector), intent(in) :: fine
    type(kryla_vector), intent(in) :: pressure
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_restrict_pressure(int(block, c_int), weights%ptr, fine%ptr, &
        pressure%ptr)
    call conclude(code, weights, status, message)
  end subroutine

  recursive subroutine kryla_vector_correct_pressure(block, position, pressure, fine, status, &
      message)
    integer, intent(in) :: block
    integer, intent(in) :: position
    type(kryla_vector), intent(in) :: pressure
    type(kryla_vector), intent(in) :: fine
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_correct_pressure(int(block, c_int), int(position - 1, c_int), &
        pressure%ptr, fine%ptr)
    call conclude(code, pressure, status, message)
  end subroutine

  recursive subroutine kryla_vector_prolong(block, aggregates, coarse, fine, status, message)
    integer, intent(in) :: block
    type(kryla_indices), intent(in) :: aggregates
    type(kryla_vector), intent(in) :: coarse
    type(kryla_vector), intent(in) :: fine
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_prolong(int(block, c_int), aggregates%ptr, coarse%ptr, fine%ptr)
    call conclude(code, aggregates, status, message)
  end subroutine

  recursive subroutine kryla_splines_destroy(splines)
    type(kryla_splines), intent(inout) :: splines
    call c_kryla_splines_destroy(splines%ptr)
    splines = kryla_splines()
  end subroutine

  recursive subroutine kryla_splines_describe(splines, info, status, message)
    type(kryla_splines), intent(in) :: splines
    type(kryla_splines_info), intent(inout), target :: info
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_splines_describe(splines%ptr, c_loc(info))
    call conclude(code, splines, status, message)
  end subroutine

  recursive subroutine kryla_splines_at(splines, r, values, status, message)
    type(kryla_splines), intent(in) :: splines
    real(c_double), intent(in) :: r
    complex(c_double_complex), intent(inout), target :: values(*)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_splines_at(splines%ptr, r, c_loc(values))
    call conclude(code, splines, status, message)
  end subroutine

  recursive subroutine kryla_splines_matrix(splines, op, band, status, message)
    type(kryla_splines), intent(in) :: splines
    type(kryla_radial_operator), intent(in), target :: op
    complex(c_double_complex), intent(inout), target :: band(*)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_splines_matrix(splines%ptr, c_loc(op), c_loc(band))
    call conclude(code, splines, status, message)
  end subroutine

  recursive subroutine kryla_splines_expand(splines, f, user, coefficients, status, message)
    type(kryla_splines), intent(in) :: splines
    procedure(kryla_radial_function) :: f
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: user_c
    complex(c_double_complex), intent(inout), target :: coefficients(*)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    user_c = c_null_ptr
    if (present(user)) user_c = user
    code = c_kryla_splines_expand(splines%ptr, c_funloc(f), user_c, c_loc(coefficients))
    call conclude(code, splines, status, message)
  end subroutine

  recursive subroutine kryla_splines_repulsion(splines, lambda, rows, status, message)
    type(kryla_splines), intent(in) :: splines
    integer, intent(in) :: lambda
    complex(c_double_complex), intent(inout), target :: rows(*)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_splines_repulsion(splines%ptr, int(lambda, c_int), c_loc(rows))
    call conclude(code, splines, status, message)
  end subroutine

  recursive function kryla_wigner_3j(j1, j2, j3, m1, m2, m3) result(answer)
    integer, intent(in) :: j1
    integer, intent(in) :: j2
    integer, intent(in) :: j3
    integer, intent(in) :: m1
    integer, intent(in) :: m2
    integer, intent(in) :: m3
    real(c_double) :: answer
    answer = c_kryla_wigner_3j(int(j1, c_int), int(j2, c_int), int(j3, c_int), int(m1, c_int), &
        int(m2, c_int), int(m3, c_int))
  end function

  recursive function kryla_wigner_6j(j1, j2, j3, j4, j5, j6) result(answer)
    integer, intent(in) :: j1
    integer, intent(in) :: j2
    integer, intent(in) :: j3
    integer, intent(in) :: j4
    integer, intent(in) :: j5
    integer, intent(in) :: j6
    real(c_double) :: answer
    answer = c_kryla_wigner_6j(int(j1, c_int), int(j2, c_int), int(j3, c_int), int(j4, c_int), &
        int(j5, c_int), int(j6, c_int))
  end function

  recursive function kryla_angular_coupling(lambda, L, a, b) result(answer)
    integer, intent(in) :: lambda
    integer, intent(in) :: L
    type(kryla_angular_block), intent(in), target :: a
    type(kryla_angular_block), intent(in), target :: b
    real(c_double) :: answer
    answer = c_kryla_angular_coupling(int(lambda, c_int), int(L, c_int), c_loc(a), c_loc(b))
  end function

  recursive subroutine kryla_atom_destroy(atom)
    type(kryla_atom), intent(inout) :: atom
    call c_kryla_atom_destroy(atom%ptr)
    atom = kryla_atom()
  end subroutine

  recursive function kryla_atom_splines(atom) result(answer)
    type(kryla_atom), intent(in) :: atom
    type(kryla_splines) :: answer
    answer%ptr = c_kryla_atom_splines(atom%ptr)
  end function

  recursive subroutine kryla_atom_diagonals(atom, weights, L, a, b, values, status, message)
    type(kryla_atom), intent(in) :: atom
    type(kryla_pair_weights), intent(in), target :: weights
    integer, intent(in) :: L
    type(kryla_angular_block), intent(in), target :: a
    type(kryla_angular_block), intent(in), target :: b
    complex(c_double_complex), intent(inout), target :: values(*)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_atom_diagonals(atom%ptr, c_loc(weights), int(L, c_int), c_loc(a), c_loc(b), &
        c_loc(values))
    call conclude(code, atom, status, message)
  end subroutine

  recursive subroutine kryla_pair_create(ctx, atom, symmetry, pair, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_atom), intent(in) :: atom
    type(kryla_symmetry), intent(in), target :: symmetry
    type(kryla_pair), intent(out), target :: pair
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_pair_create(ctx%ptr, atom%ptr, c_loc(symmetry), c_loc(pair%ptr))
    call inherit(ctx, pair)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_pair_destroy(pair)
    type(kryla_pair), intent(inout) :: pair
    call c_kryla_pair_destroy(pair%ptr)
    pair = kryla_pair()
  end subroutine

  recursive subroutine kryla_pair_describe(pair, info, status, message)
    type(kryla_pair), intent(in) :: pair
    type(kryla_pair_info), intent(inout), target :: info
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_pair_describe(pair%ptr, c_loc(info))
    call conclude(code, pair, status, message)
  end subroutine

  recursive subroutine kryla_pair_operator(pair, spin, weights, A, status, message)
    type(kryla_pair), intent(in) :: pair
    integer, intent(in) :: spin
    type(kryla_pair_weights), intent(in), target :: weights
    type(kryla_operator), intent(out), target :: A
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_pair_operator(pair%ptr, int(spin, c_int), c_loc(weights), c_loc(A%ptr))
    call inherit(pair, A)
    call conclude(code, pair, status, message)
  end subroutine

  recursive subroutine kryla_pair_preconditioner(pair, spin, energy, M, status, message)
    type(kryla_pair), intent(in) :: pair
    integer, intent(in) :: spin
    complex(c_double_complex), intent(in) :: energy
    type(kryla_operator), intent(out), target :: M
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_pair_preconditioner(pair%ptr, int(spin, c_int), kryla_complex(real(energy), &
        aimag(energy)), c_loc(M%ptr))
    call inherit(pair, M)
    call conclude(code, pair, status, message)
  end subroutine

  recursive subroutine kryla_pair_pack(pair, spin, X, packed, status, message)
    type(kryla_pair), intent(in) :: pair
    integer, intent(in) :: spin
    type(kryla_vector), intent(in) :: X
    type(kryla_vector), intent(in) :: packed
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_pair_pack(pair%ptr, int(spin, c_int), X%ptr, packed%ptr)
    call conclude(code, pair, status, message)
  end subroutine

  recursive subroutine kryla_pair_unpack(pair, spin, packed, X, status, message)
    type(kryla_pair), intent(in) :: pair
    integer, intent(in) :: spin
    type(kryla_vector), intent(in) :: packed
    type(kryla_vector), intent(in) :: X
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_pair_unpack(pair%ptr, int(spin, c_int), packed%ptr, X%ptr)
    call conclude(code, pair, status, message)
  end subroutine

  recursive subroutine kryla_levels_defaults(options)
    type(kryla_levels_options), intent(inout), target :: options
    call c_kryla_levels_defaults(c_loc(options))
  end subroutine

  recursive subroutine kryla_vector_gemm(gemm, A, B, C, status, message)
    type(kryla_gemm), intent(in), target :: gemm
    type(kryla_vector), intent(in) :: A
    type(kryla_vector), intent(in) :: B
    type(kryla_vector), intent(in) :: C
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_vector_gemm(c_loc(gemm), A%ptr, B%ptr, C%ptr)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_factors_analyse(A, kind, F, options, status, message)
    type(kryla_operator), intent(in) :: A
    integer, intent(in) :: kind
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_factors), intent(out), target :: F
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_factors_analyse(A%ptr, int(kind, c_int), c_loc(options_c), c_loc(F%ptr))
    call inherit(A, F)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_factors_compute(F, status, message)
    type(kryla_factors), intent(in) :: F
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_factors_compute(F%ptr)
    call conclude(code, F, status, message)
  end subroutine

  recursive subroutine plain_kryla_factors_solve(F, part, b, x, status, message)
    type(kryla_factors), intent(in) :: F
    integer, intent(in) :: part
    type(kryla_vector), intent(in) :: b
    type(kryla_vector), intent(in) :: x
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_factors_solve(F%ptr, int(part, c_int), b%ptr, x%ptr)
    call conclude(code, F, status, message)
  end subroutine

  recursive subroutine kryla_factors_describe(F, info, status, message)
    type(kryla_factors), intent(in) :: F
    type(kryla_factors_info), intent(inout), target :: info
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_factors_describe(F%ptr, c_loc(info))
    call conclude(code, F, status, message)
  end subroutine

  recursive subroutine kryla_factors_destroy(F)
    type(kryla_factors), intent(inout) :: F
    call c_kryla_factors_destroy(F%ptr)
    F = kryla_factors()
  end subroutine

  recursive subroutine kryla_graph_begin(ctx, status, message)
    type(kryla_context), intent(in) :: ctx
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_graph_begin(ctx%ptr)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_graph_end(ctx, graph, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_graph), intent(out), target :: graph
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_graph_end(ctx%ptr, c_loc(graph%ptr))
    call inherit(ctx, graph)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_graph_run(graph, times, status, message)
    type(kryla_graph), intent(in) :: graph
    integer, intent(in) :: times
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_graph_run(graph%ptr, int(times, c_int64_t))
    call conclude(code, graph, status, message)
  end subroutine

  recursive subroutine kryla_graph_write(graph, path, status, message)
    type(kryla_graph), intent(in) :: graph
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_graph_write(graph%ptr, c_loc(path_c))
    call conclude(code, graph, status, message)
  end subroutine

  recursive subroutine kryla_graph_destroy(graph)
    type(kryla_graph), intent(inout) :: graph
    call c_kryla_graph_destroy(graph%ptr)
    graph = kryla_graph()
  end subroutine

  recursive subroutine kryla_trace_write(ctx, path, status, message)
    type(kryla_context), intent(in) :: ctx
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_trace_write(ctx%ptr, c_loc(path_c))
    call conclude(code, ctx, status, message)
  end subroutine

  recursive function kryla_model(index) result(answer)
    integer, intent(in) :: index
    type(kryla_model_info), pointer :: answer
    type(c_ptr) :: found
    found = c_kryla_model(int(index - 1, c_int))
    answer => null()
    if (c_associated(found)) call c_f_pointer(found, answer)
  end function

  recursive subroutine kryla_sparse_read(name, sparse, status, message)
    character(*), intent(in) :: name
    character(kind=c_char), allocatable, target :: name_c(:)
    type(kryla_sparse), intent(inout), target :: sparse
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(name, name_c)
    code = c_kryla_sparse_read(c_loc(name_c), c_loc(sparse), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_sparse_free(sparse)
    type(kryla_sparse), intent(inout), target :: sparse
    call c_kryla_sparse_free(c_loc(sparse))
  end subroutine

  recursive subroutine kryla_csr_write(csr, path, status, message)
    type(kryla_csr), intent(in), target :: csr
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_csr_write(c_loc(csr), c_loc(path_c), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_dense_read(path, dense, status, message)
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    type(kryla_dense), intent(inout), target :: dense
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_dense_read(c_loc(path_c), c_loc(dense), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_dense_free(dense)
    type(kryla_dense), intent(inout), target :: dense
    call c_kryla_dense_free(c_loc(dense))
  end subroutine

  recursive subroutine kryla_dense_write(dense, path, status, message)
    type(kryla_dense), intent(in), target :: dense
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_dense_write(c_loc(dense), c_loc(path_c), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_file_write(path, data, bytes, status, message)
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    type(c_ptr), intent(in) :: data
    integer(c_int64_t), intent(in) :: bytes
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_file_write(c_loc(path_c), data, bytes, c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_matrix_from_sparse(ctx, sparse, A, options, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_sparse), intent(in), target :: sparse
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_operator), intent(out), target :: A
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_matrix_from_sparse(ctx%ptr, c_loc(sparse), c_loc(options_c), c_loc(A%ptr))
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_matrix_load(ctx, name, A, options, status, message)
    type(kryla_context), intent(in) :: ctx
    character(*), intent(in) :: name
    character(kind=c_char), allocatable, target :: name_c(:)
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_operator), intent(out), target :: A
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(name, name_c)
    call to_c(options, options_c)
    code = c_kryla_matrix_load(ctx%ptr, c_loc(name_c), c_loc(options_c), c_loc(A%ptr))
    call inherit(ctx, A)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_kernel_destroy(kernel)
    type(kryla_kernel), intent(inout) :: kernel
    call c_kryla_kernel_destroy(kernel%ptr)
    kernel = kryla_kernel()
  end subroutine

  recursive subroutine kryla_kernel_describe(kernel, info, status, message)
    type(kryla_kernel), intent(in) :: kernel
    type(kryla_kernel_info), intent(inout), target :: info
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_kernel_describe(kernel%ptr, c_loc(info))
    call conclude(code, kernel, status, message)
  end subroutine

  recursive subroutine kryla_kernel_run(kernel, launch, arguments, count, status, message)
    type(kryla_kernel), intent(in) :: kernel
    type(kryla_launch), intent(in), target :: launch
    type(kryla_argument), intent(in), target :: arguments(*)
    integer, intent(in) :: count
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_kernel_run(kernel%ptr, c_loc(launch), c_loc(arguments), int(count, c_int))
    call conclude(code, kernel, status, message)
  end subroutine

  recursive subroutine kryla_operator_set_coefficients(A, coefficients, count, status, message)
    type(kryla_operator), intent(in) :: A
    complex(c_double_complex), intent(in), target :: coefficients(*)
    integer, intent(in) :: count
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_operator_set_coefficients(A%ptr, c_loc(coefficients), int(count, c_int))
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_eigenbases_get(bases, index, basis, status, message)
    type(kryla_eigenbases), intent(in) :: bases
    integer, intent(in) :: index
    type(kryla_eigenbasis), intent(inout), target :: basis
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_eigenbases_get(bases%ptr, int(index - 1, c_int), c_loc(basis))
    call conclude(code, bases, status, message)
  end subroutine

  recursive subroutine kryla_eigenbases_destroy(bases)
    type(kryla_eigenbases), intent(inout) :: bases
    call c_kryla_eigenbases_destroy(bases%ptr)
    bases = kryla_eigenbases()
  end subroutine

  recursive subroutine kryla_kronecker_inverse_set_shift(M, shift, exchange, status, message)
    type(kryla_operator), intent(in) :: M
    complex(c_double_complex), intent(in) :: shift
    integer, intent(in) :: exchange
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_kronecker_inverse_set_shift(M%ptr, kryla_complex(real(shift), aimag(shift)), &
        int(exchange, c_int))
    call conclude(code, M, status, message)
  end subroutine

  recursive subroutine kryla_matrix_set_near_null(A, vectors, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_vector), intent(in), optional :: vectors
    type(c_ptr) :: vectors_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    vectors_c = c_null_ptr
    if (present(vectors)) vectors_c = vectors%ptr
    code = c_kryla_matrix_set_near_null(A%ptr, vectors_c)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_matrix_set_pressure_weights(A, weights, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_vector), intent(in), optional :: weights
    type(c_ptr) :: weights_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    weights_c = c_null_ptr
    if (present(weights)) weights_c = weights%ptr
    code = c_kryla_matrix_set_pressure_weights(A%ptr, weights_c)
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_amg_prolongator(M, level, P, status, message)
    type(kryla_operator), intent(in) :: M
    integer, intent(in) :: level
    type(kryla_operator), intent(out), target :: P
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_amg_prolongator(M%ptr, int(level, c_int), c_loc(P%ptr))
    call inherit(M, P)
    call conclude(code, M, status, message)
  end subroutine

  recursive function kryla_state_name(state) result(answer)
    integer, intent(in) :: state
    character(:), allocatable :: answer
    answer = kryla_string(c_kryla_state_name(int(state, c_int)))
  end function

  recursive function kryla_state_index(name) result(answer)
    character(*), intent(in) :: name
    character(kind=c_char), allocatable, target :: name_c(:)
    integer(c_int) :: answer
    call to_c(name, name_c)
    answer = c_kryla_state_index(c_loc(name_c))
  end function

  recursive subroutine kryla_scatter_defaults(options)
    type(kryla_scatter_options), intent(inout), target :: options
    call c_kryla_scatter_defaults(c_loc(options))
  end subroutine

  recursive subroutine kryla_sweep_check_final(sweep, state, status, message)
    type(kryla_sweep), intent(in) :: sweep
    integer, intent(in) :: state
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_sweep_check_final(sweep%ptr, int(state, c_int), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_sweep_run(sweep, ctx, monitor, user, status, message)
    type(kryla_sweep), intent(in) :: sweep
    type(kryla_context), intent(in) :: ctx
    procedure(kryla_wave_monitor), optional :: monitor
    type(c_funptr) :: monitor_c
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: user_c
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    monitor_c = c_null_funptr
    if (present(monitor)) monitor_c = c_funloc(monitor)
    user_c = c_null_ptr
    if (present(user)) user_c = user
    code = c_kryla_sweep_run(sweep%ptr, ctx%ptr, monitor_c, user_c)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_sweep_write(sweep, path, status, message)
    type(kryla_sweep), intent(in) :: sweep
    character(*), intent(in) :: path
    character(kind=c_char), allocatable, target :: path_c(:)
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(path, path_c)
    code = c_kryla_sweep_write(sweep%ptr, c_loc(path_c), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_sweep_describe(sweep, info, status, message)
    type(kryla_sweep), intent(in) :: sweep
    type(kryla_sweep_info), intent(inout), target :: info
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_sweep_describe(sweep%ptr, c_loc(info))
    call conclude(code, sweep, status, message)
  end subroutine

  recursive subroutine kryla_sweep_differential(sweep, sum, state, degrees, count, values, status, &
      message)
    type(kryla_sweep), intent(in) :: sweep
    integer, intent(in) :: sum
    integer, intent(in) :: state
    real(c_double), intent(in), target :: degrees(*)
    integer, intent(in) :: count
    real(c_double), intent(inout), target :: values(*)
    type(kryla_error), target :: error
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_sweep_differential(sweep%ptr, int(sum - 1, c_int), int(state, c_int), &
        c_loc(degrees), int(count, c_int), c_loc(values), c_loc(error))
    call conclude(code, error, status, message)
  end subroutine

  recursive subroutine kryla_sweep_destroy(sweep)
    type(kryla_sweep), intent(inout) :: sweep
    call c_kryla_sweep_destroy(sweep%ptr)
    sweep = kryla_sweep()
  end subroutine

  recursive subroutine kryla_host_run(ctx, call, status, message)
    type(kryla_context), intent(in) :: ctx
    type(kryla_host_call), intent(in), target :: call
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_host_run(ctx%ptr, c_loc(call))
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_operator_from_halo(interior, halo, out, status, message)
    type(kryla_operator), intent(in) :: interior
    type(kryla_halo), intent(in), target :: halo
    type(kryla_operator), intent(out), target :: out
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_operator_from_halo(interior%ptr, c_loc(halo), c_loc(out%ptr))
    call inherit(interior, out)
    call conclude(code, interior, status, message)
  end subroutine

  recursive subroutine kryla_operator_set_team(A, team, status, message)
    type(kryla_operator), intent(in) :: A
    type(kryla_team), intent(in), target :: team
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_operator_set_team(A%ptr, c_loc(team))
    call conclude(code, A, status, message)
  end subroutine

  recursive subroutine kryla_context_adopt(queue, ctx, options, status, message)
    type(c_ptr), intent(in) :: queue
    character(*), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: options_c(:)
    type(kryla_context), intent(out), target :: ctx
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    call to_c(options, options_c)
    code = c_kryla_context_adopt(queue, c_loc(options_c), c_loc(ctx%ptr))
    ctx%context = ctx%ptr
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_array_wrap(ctx, memory, array, status, message)
    type(kryla_context), intent(in) :: ctx
    type(c_ptr), intent(in) :: memory
    type(kryla_array), intent(out), target :: array
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_array_wrap(ctx%ptr, memory, c_loc(array%ptr))
    call inherit(ctx, array)
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_context_wait_for(ctx, events, count, status, message)
    type(kryla_context), intent(in) :: ctx
    type(c_ptr), intent(in), target :: events(*)
    integer, intent(in) :: count
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_context_wait_for(ctx%ptr, c_loc(events), int(count, c_int))
    call conclude(code, ctx, status, message)
  end subroutine

  recursive subroutine kryla_context_event(ctx, event, status, message)
    type(kryla_context), intent(in) :: ctx
    type(c_ptr), intent(inout), target :: event
    integer, intent(out), optional :: status
    character(*), intent(inout), optional :: message
    integer(c_int) :: code
    code = c_kryla_context_event(ctx%ptr, c_loc(event))
    call conclude(code, ctx, status, message)
  end subroutine
end module
