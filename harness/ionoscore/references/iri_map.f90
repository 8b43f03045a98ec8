! One map of vertical TEC from IRI-2020. Reads "year mmdd hour" and prints 71 x 72 values in TECU, north first.
! It runs in a folder that holds index/, two levels below IRI's coefficients.
program iri_map
  implicit none
  integer, parameter :: heights = 192
  real, parameter :: bottom_km = 90, top_km = 2000, step_km = (top_km - bottom_km) / (heights - 1)
  ! IRI's switches that iricore.vtec turns off. This leaves electron density alone, with the URSI foF2, Shubin hmF2
  ! and NeQuick topside models, and the storm model on.
  integer, parameter :: off(16) = [2, 3, 4, 5, 6, 21, 23, 28, 29, 30, 33, 34, 35, 39, 40, 47]
  logical :: switches(50)
  integer :: year, mmdd, row, column
  real :: hour, profile(20, 1000), extras(100), density(heights), tec(72)
  character(256) :: folder
  common /folders/ folder

  read (*, *) year, mmdd, hour
  folder = '.'
  call read_ig_rz
  call readapf107
  switches = .true.
  switches(off) = .false.

  do row = 0, 70
    do column = 1, 72
      extras = 0
      ! Adding 25 to the hour tells IRI that it is universal time.
      call iri_sub(switches, 0, 87.5 - 2.5 * row, -185. + 5 * column, year, mmdd, hour + 25, &
                   bottom_km, top_km, step_km, profile, extras, '../..')
      density = profile(1, :heights)
      ! As in iricore.vtec, a height where IRI gives no density adds nothing.
      where (.not. (density > 0 .and. density <= huge(density))) density = 0
      tec(column) = (sum(density) - (density(1) + density(heights)) / 2) * step_km * 1e-13
    end do
    print '(72es16.7)', tec
  end do
end program

! IRI computes the same spherical harmonics 48 times at each point, which takes half its time. The build renames its
! routine to plain_gk, and this one stands in front of it and remembers the last answer. No value changes.
subroutine fun_gk(colatitude, longitude, harmonics)
  implicit none
  double precision, intent(in) :: colatitude
  real, intent(in) :: longitude
  double precision, intent(out) :: harmonics(149)
  double precision, save :: place(2) = -999, remembered(149)

  if (colatitude /= place(1) .or. longitude /= place(2)) then
    call plain_gk(colatitude, longitude, remembered)
    place = [colatitude, dble(longitude)]
  end if
  harmonics = remembered
end subroutine
