// The rows of a contiguous [outer, length, inner] along its middle axis. A long row is cut into parts, each
// with a team and a result of its own, and a further pass reduces those results.

struct Rows {
  int source_start;
  int result_start;
  int outer;
  int elements;  // In one row.
  int inner;
  int parts;
  int part_length;
};

struct Row {
  bool exists;
  int start;   // Of element 0 of the whole row, from the start of the tensor.
  int begin;   // This invocation reads elements begin, begin + TEAM_SIZE, ... up to end.
  int end;
  int result;  // In [outer, parts, inner].
};

Row find_row(const Rows rows) {
  uint index = team_index();
  Row row;
  row.result = int(index);
  const int inner = take_digit(index, rows.inner);
  const int first = take_digit(index, rows.parts) * rows.part_length;
  row.exists = index < uint(rows.outer);
  row.start = int(index) * rows.elements * rows.inner + inner;
  row.begin = first + team_member();
  row.end = row.exists ? first + min(rows.part_length, rows.elements - first) : 0;
  return row;
}

// The row's elements four at a time, so that four loads are in flight.
#define FOR_EACH_QUAD(row, i) for (int i = row.begin; i < row.end; i += 4 * TEAM_SIZE)
int quad_count(const Row row, const int i) { return (row.end - i + TEAM_SIZE - 1) / TEAM_SIZE; }
#define LOAD_ROW_QUAD(name, rows, row, i) \
  LOAD_QUAD(name, rows.source_start + row.start + i * rows.inner, TEAM_SIZE * rows.inner, quad_count(row, i))
bvec4 first_lanes(const int count) { return lessThan(ivec4(0, 1, 2, 3), ivec4(count)); }
