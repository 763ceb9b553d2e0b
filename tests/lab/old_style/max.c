double max_over(unsigned count, const unsigned *indices, const double *values) {
    double rest = count > 1 ? max_over(count - 1, indices + 1, values) : values[*indices];
    return rest > values[*indices] ? rest : values[*indices];
}
