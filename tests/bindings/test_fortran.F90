! The Fortran module, as a program uses it.
module checking
  use kryla
  implicit none

  type(kryla_context) :: ctx
  integer :: status, failures = 0
  character(300) :: message

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(2a)', 'FAILED: ', what
    failures = failures + 1
  end subroutine

  subroutine expect_failure(wanted, words)
    integer, intent(in) :: wanted
    character(*), intent(in) :: words
    call expect(status == wanted .and. index(message, words) > 0, words//', not '//trim(message))
    message = ''
  end subroutine
end module

module checks_f32
#define SCALAR real(c_float)
#define VALUE(re, im) real(re, c_float)
#define TOL '1e-5'
#include "typed_checks.inc"
end module

module checks_f64
#define SCALAR real(c_double)
#define VALUE(re, im) real(re, c_double)
#define TOL '1d-14'
#include "typed_checks.inc"
end module

module checks_c64
#define SCALAR complex(c_float)
#define VALUE(re, im) cmplx(re, im, c_float)
#define TOL '1e-5'
#include "typed_checks.inc"
end module

module checks_c128
#define SCALAR complex(c_double)
#define VALUE(re, im) cmplx(re, im, c_double)
#define TOL '1d-14'
#include "typed_checks.inc"
end module

module other_checks
  use checking
  implicit none

  integer, parameter :: dp = c_double
  type(kryla_operator) :: inner

contains

  subroutine check_tables()
    type(kryla_option_info), pointer :: row
    type(kryla_device_info) :: devices(8)
    type(kryla_solver) :: unset
    integer(c_int) :: count
    row => kryla_option(1)
    call expect(kryla_string(row%name) == 'solver', 'the first option')
    row => kryla_option(1000)
    call expect(.not. associated(row), 'the end of the options')
    call expect(kryla_status_name(KRYLA_ZERO_PIVOT) == 'zero pivot', 'a string result')
    call kryla_devices(devices, size(devices), count)
    call expect(count >= 1 .and. len(kryla_string(devices(1)%name)) > 0, 'devices')
    call kryla_options_check('solver=cholesky   ', status, message)
    call expect_failure(KRYLA_BAD_OPTION, 'the valid values are')
    call kryla_solver_set_options(unset, 'tol=1', status, message)
    call expect_failure(KRYLA_BAD_ARGUMENT, 'never created')
  end subroutine

  subroutine twice_inner(x, y)
    type(kryla_vector), intent(in) :: x, y
    call kryla_apply_fused(inner, x, y, kryla_fused(KRYLA_FUSED_SCALE, alpha=kryla_scalar(2)))
  end subroutine

  integer(c_int) function stop_at_third(user, iteration, residual) bind(C)
    type(c_ptr), value :: user
    integer(c_int64_t), value :: iteration
    real(dp), value :: residual
    stop_at_third = merge(1, 0, iteration == 3 .and. residual > 0 .and. .not. c_associated(user))
  end function

  subroutine check_device_procedure()
    type(kryla_operator) :: A
    type(kryla_solver) :: solver
    type(kryla_report) :: report
    real(dp) :: b(125, 2), x(125, 2), y(125)
    integer :: i
    b = reshape([(sin(1.0_dp * i), i = 1, size(b))], shape(b))
    call kryla_matrix_load(ctx, 'poisson7:5', inner)
    call kryla_operator_from_callbacks(ctx, 125, twice_inner, KRYLA_F64, A)
    call kryla_solver_create(A, solver, 'solver=bicgstab tol=1e-12')
    call kryla_solve(solver, b, x)
    call kryla_apply(inner, x(:, 2), y)
    call expect(all(abs(2 * y - b(:, 2)) < 1e-10_dp), 'a procedure on the device, two columns')

    call kryla_solver_set_options(solver, 'lookahead=0')
    call kryla_solver_set_monitor(solver, stop_at_third)
    call kryla_solve(solver, b(:, 1), y, report, status, message)
    call expect_failure(KRYLA_NOT_CONVERGED, 'stopped')
    call expect(report%iterations == 3, 'the monitor')
    call kryla_matrix_destroy(inner)
    call kryla_operator_destroy(A)
    call kryla_solver_destroy(solver)
    call kryla_solver_destroy(solver)
  end subroutine

  ! F = [1 2; 3 4] in general storage, and G = [5 6; 6 7] from either triangle.
  subroutine check_bands()
    type(kryla_band_matrix) :: factors(3)
    type(kryla_operator) :: A, whole
    real(dp) :: y(8), wide(8)
    real(dp), parameter :: x(8) = [1, 0, 0, 2, 0, 1, 0, 0]
    factors(1) = kryla_lapack_band(reshape([0d0, 1d0, 3d0, 2d0, 4d0, 0d0], [3, 2]), 1, 1)
    factors(2) = kryla_lapack_band(reshape([0.0, 5.0, 6.0, 7.0], [2, 2]), 'U')
    factors(3) = kryla_lapack_band(reshape([5d0, 6d0, 7d0, 0d0], [2, 2]), 'l')
    call kryla_kronecker_create(ctx, factors, &
        [kryla_kronecker_term(1, 1, 2, 2, 1), kryla_kronecker_term(1, 1, 3, 1, 2)], A, block_count=2)
    call kryla_apply(A, x, y)
    call expect(all(abs(y - [6, 7, 18, 21, 29, 34, 63, 74]) < 1e-12_dp), 'LAPACK bands')
    call kryla_block_system_create(ctx, [kryla_block_term(-1, A%ptr, 1, 1)], whole)
    call kryla_apply(whole, x, wide)
    call expect(all(abs(wide + y) < 1e-12_dp), 'a block system')
    call kryla_operator_destroy(A)
    call kryla_operator_destroy(whole)
    factors(3) = kryla_lapack_band(reshape([5d0, 6d0, 7d0, 0d0], [2, 2]), 'x')
    call kryla_kronecker_create(ctx, factors, [kryla_kronecker_term(1, 1, 3)], A, status=status, &
        message=message)
    call expect_failure(KRYLA_BAD_ARGUMENT, 'storage')
  end subroutine

  subroutine check_algebra()
    type(kryla_vector) :: x, y
    type(kryla_indices) :: p
    type(kryla_kernel) :: kernel
    complex(dp) :: sums(1)
    integer(c_int32_t), target :: rows = 2
    call kryla_vector_create(ctx, [10d0, 20d0, 30d0], x)
    call kryla_vector_create(ctx, KRYLA_F64, 2, y)
    call kryla_indices_create(ctx, [3, 1], 3, p)
    call kryla_vector_gather(KRYLA_MERGE_SET, p, x, y)
    call kryla_kernel_create(ctx, 'KERNEL void twice(uint n, OUTPUT(scalar, y))' // &
        '{ FOR_EACH(i, n) ENTRY(y, i, 0) *= 2; }', 'twice', KRYLA_F64, kernel)
    call kryla_kernel_run(kernel, kryla_launch(items=2), [kryla_argument(value=c_loc(rows), size=4), &
        kryla_argument(KRYLA_UPDATE, y%ptr)], 2)
    call kryla_vector_reduce(KRYLA_SUM, y, on_host=sums)
    call expect(abs(sums(1) - 80) < 1e-12_dp, 'a gather from 1, a kernel and a sum')
    call kryla_kernel_destroy(kernel)
    call kryla_indices_destroy(p)
    call kryla_vector_destroy(x)
    call kryla_vector_destroy(y)
  end subroutine

  ! [4 2; 2 10] = L L^T with L = [2 0; 1 3].
  subroutine check_factors()
    type(kryla_operator) :: A
    type(kryla_factors) :: F
    real(dp), allocatable :: L(:)
    real, allocatable :: narrow(:)
    integer, allocatable :: sequence(:)
    complex(dp) :: lowest(1)
    call kryla_matrix_from_csr(ctx, [1, 3, 5], [1, 2, 1, 2], [4d0, 2d0, 2d0, 10d0], A, 'format=csr')
    call kryla_eigen_solve(A, lowest)
    call expect(abs(lowest(1) - (7 - sqrt(13d0))) < 1e-8_dp, 'an eigenvalue')
    call kryla_factors_analyse(A, KRYLA_IC0, F)
    call kryla_matrix_destroy(A)
    call kryla_factors_compute(F)
    call kryla_factors_read(F, KRYLA_BY_ROWS, L, sequence)
    call expect(all(abs(L - [2, 0, 1, 3]) < 1e-14_dp) .and. all(sequence == [1, 2]), 'factors')
    call kryla_factors_read(F, KRYLA_BY_ROWS, narrow, status=status, message=message)
    call expect_failure(KRYLA_BAD_ARGUMENT, 'type and kind')
    call kryla_factors_destroy(F)
  end subroutine

  subroutine check_atoms()
    type(kryla_scatter_options) :: options
    type(kryla_levels_options) :: helium
    type(kryla_level) :: ground(1)
    type(kryla_sweep) :: sweep
    type(kryla_sweep_info) :: info
    type(kryla_wave), pointer :: waves(:)
    call kryla_scatter_defaults(options)
    options%nL = 1
    call kryla_sweep_create(options, sweep, energies=[1d0], L=[0], grid='tiny')
    call kryla_sweep_run(sweep, ctx)
    call kryla_sweep_describe(sweep, info)
    call c_f_pointer(info%waves, waves, [info%wave_count])
    call expect(abs(waves(1)%cross%sigma(kryla_state_index('2p')) - 0.02607697_dp) < 1e-5_dp, '2p')
    call kryla_sweep_write(sweep, 'fortran.waves')
    call kryla_sweep_destroy(sweep)
    call kryla_sweep_read(['fortran.waves   '], sweep)
    call kryla_sweep_describe(sweep, info)
    call expect(info%wave_count == 1 .and. info%nL == 1, 'saved waves')
    call kryla_sweep_destroy(sweep)

    call kryla_levels_defaults(helium)
    helium%Z = 2
    helium%nL = 0
    call kryla_levels(ctx, helium, ground, grid='2:8,12:10')
    call expect(abs(ground(1)%energy + 2.879029_dp) < 1e-4_dp, 'the s-limit of helium')
  end subroutine
end module

program test_fortran
  use other_checks
  use checks_f32, only: run_f32 => run
  use checks_f64, only: run_f64 => run
  use checks_c64, only: run_c64 => run
  use checks_c128, only: run_c128 => run
  implicit none
  type(kryla_device_info) :: device
  type(kryla_statistics) :: statistics

  if (command_argument_count() > 0) call kryla_context_create(ctx, 'colour=red')
  call kryla_context_create(ctx)
  call kryla_context_device(ctx, device)
  call check_tables()
  call run_f32()
  call run_c64()
  if (device%has_fp64 /= 0) then
    call run_f64()
    call run_c128()
    call check_device_procedure()
    call check_bands()
    call check_algebra()
    call check_factors()
    call check_atoms()
  end if
  call kryla_context_statistics(ctx, statistics)
  call expect(statistics%memory_in_use <= 256, 'all device memory is released')
  call kryla_context_destroy(ctx)
  if (failures > 0) error stop 1
end program
