//! Tests of the library and the `evlog` command, as one binary so that they link once.
