! Times products and solves through Fortran. Usage: kryla_calls_fortran PROBLEM REPEATS
program calls
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  use kryla
  implicit none

  character(8), parameter :: methods(2) = [character(8) :: 'cg', 'gmres']
  type(kryla_context) :: ctx
  type(kryla_operator) :: A
  type(kryla_operator_info) :: info
  type(kryla_vector) :: device_b, device_x
  type(kryla_solver) :: solver
  real(dp), allocatable :: b(:), x(:)
  character(200) :: argument
  integer :: repeats, i

  call get_command_argument(2, argument)
  read (argument, *) repeats
  call get_command_argument(1, argument)
  call kryla_context_create(ctx)
  call kryla_matrix_load(ctx, argument, A)
  call kryla_operator_describe(A, info)
  allocate (b(info%rows), x(info%rows))
  b(:) = [(mod(i, 7), i = 0, size(b) - 1)]
  call kryla_vector_create(ctx, b, device_b)
  call kryla_vector_create(ctx, KRYLA_F64, size(b), device_x)
  call time_row('product-on-device', 5 * repeats)
  call time_row('product-of-arrays', 5 * repeats)
  do i = 1, size(methods)
    call kryla_solver_create(A, solver, 'precond=jacobi tol=0 maxit=60 solver='//methods(i))
    call time_row(trim(methods(i)), repeats)
    call kryla_solver_destroy(solver)
  end do

contains

  subroutine time_row(name, times)
    character(*), intent(in) :: name
    integer, intent(in) :: times
    integer(int64) :: start, finish, rate, best
    integer :: k, status
    best = huge(best)
    call system_clock(count_rate=rate)
    do k = 0, times
      call system_clock(start)
      select case (name)
      case ('product-on-device')
        call kryla_apply(A, device_b, device_x)
        call kryla_context_finish(ctx)
      case ('product-of-arrays')
        call kryla_apply(A, b, x)
      case default
        call kryla_solve(solver, b, x, status=status)
        if (status > KRYLA_NOT_CONVERGED) error stop 'the solve failed'
      end select
      call system_clock(finish)
      best = min(best, finish - start)
    end do
    if (name == 'product-on-device') call kryla_vector_read(device_x, x)
    print *, name, real(best, dp) / real(rate, dp), sum(abs(x))
  end subroutine
end program
