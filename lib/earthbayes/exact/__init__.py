"""Solvers that compute a posterior outright: on a table, in closed form, or on a grid."""
