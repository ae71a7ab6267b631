// The candidates of a detector, as three arrays of p.rows words: the class or NO_ENTRY, the score, and the row.

const uint NO_ENTRY = 0xffffffffu;

#define LABEL(entry) entries[p.entries_start + (entry)]
#define SCORE(entry) entries[p.entries_start + p.rows + (entry)]
#define ROW(entry) entries[p.entries_start + 2 * p.rows + (entry)]
