double max_over(unsigned count, const unsigned *indices, const double *values);
