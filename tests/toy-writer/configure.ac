# AC_INIT(an old line, 1.0)
AC_INIT([A toy runtime], [9.2.1], [nobody])
