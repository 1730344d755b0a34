/* Growing columns, laid out as Arrow wants them. */

/* A word column holds 8-byte values: whole numbers, doubles or times. A dictionary column holds each distinct text
 * once, and for each row the number of its text. */
typedef enum { TEXT_COLUMN, WORD_COLUMN, FLAG_COLUMN, DICTIONARY_COLUMN } Layout;

enum { ABSENT = 0, COPY = -1, FIRST_ROWS = 256 };

/* One value on its way to a column. Its `rank` is `ABSENT` if it has no value yet, and `COPY` if it takes the value of
 * the cell numbered `whole`. Otherwise a value of a lower rank replaces one of a higher rank. */
typedef struct {
    union {
        int64_t whole;
        double number;
        Bytes bytes;
    };
    uint32_t length;
    int32_t rank;
} Cell;

typedef struct {
    Layout layout;
    uint8_t *validity, *values, *text; /* the values of a text column are the ends of its texts */
    size_t text_size, text_room, nulls;
    int32_t *ends, *slots, last; /* of a dictionary: its texts' ends, a hash table of their numbers, and the latest */
    size_t entries, slot_count;
} Column;

typedef struct {
    Column *columns;
    int32_t width;
    size_t rows, room;
} Table;

/* Reallocates the block whose pointer is stored at `address`. If there is no memory, that pointer stays as it was. */
static bool resize(void *address, size_t size) {
    void *block;
    memcpy(&block, address, sizeof block);
    if (!(block = realloc(block, size ? size : 1))) return false;
    memcpy(address, &block, sizeof block);
    return true;
}

INLINE bool make_room(void *address, size_t *room, size_t needed, size_t item_size) {
    if (!RARELY(needed > *room)) return true;
    if (!resize(address, needed * 2 * item_size)) return false;
    *room = needed * 2;
    return true;
}

static size_t values_size(Layout layout, size_t rows) {
    return layout == WORD_COLUMN ? rows * 8 : layout == FLAG_COLUMN ? (rows + 7) / 8 : (rows + 1) * 4;
}

static bool grow_table(Table *table) {
    size_t room = table->room ? table->room * 2 : FIRST_ROWS;
    for (Column *column = table->columns; column < table->columns + table->width; column++) {
        if (!resize(&column->validity, room / 8) || !resize(&column->values, values_size(column->layout, room)))
            return false;
        memset(column->validity + table->room / 8, 0xFF, (room - table->room) / 8);
    }
    table->room = room;
    return true;
}

INLINE bool append_text(Column *column, Text text) {
    size_t size = column->text_size + text.length;
    if (size > INT32_MAX || !make_room(&column->text, &column->text_room, size + PADDING, 1)) return false;
    /* A copy of a fixed size needs no call, and every text is followed by padding. */
    if (text.length <= PADDING) memcpy(column->text + column->text_size, text.bytes, PADDING);
    else memcpy(column->text + column->text_size, text.bytes, text.length);
    column->text_size = size;
    return true;
}

INLINE Text entry_of(const Column *column, int32_t number) {
    return (Text){column->text + column->ends[number], (size_t)(column->ends[number + 1] - column->ends[number])};
}

INLINE bool is_entry(const Column *column, int32_t number, Text text) {
    Text entry = entry_of(column, number);
    return entry.length == text.length && same_bytes(entry.bytes, text.bytes, text.length);
}

INLINE uint64_t hash_of(Text text, const void *seed) { /* Seeded by an address, so that no file can force collisions. */
    uint64_t hash = (uintptr_t)seed + text.length;
    for (size_t place = 0; place < text.length; place += 8) {
        Wide product = (Wide)(hash ^ word_at(text.bytes + place, text.length - place)) * UINT64_C(0x9E3779B97F4A7C15);
        hash = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return hash;
}

/* Finds the hash table's slot for a text. The slot holds the text's number, or -1 if the text is new. */
INLINE int32_t *slot_of(const Column *column, Text text) {
    for (uint64_t hash = hash_of(text, column);; hash++) {
        int32_t *slot = &column->slots[hash & (column->slot_count - 1)];
        if (*slot < 0 || is_entry(column, *slot, text)) return slot;
    }
}

static bool grow_dictionary(Column *column) {
    size_t count = column->slot_count ? column->slot_count * 4 : FIRST_ROWS;
    if (!resize(&column->slots, count * 4) || !resize(&column->ends, (count / 2 + 1) * 4)) return false;
    column->slot_count = count, column->ends[0] = 0;
    memset(column->slots, 0xFF, count * 4);
    for (int32_t number = 0; (size_t)number < column->entries; number++) *slot_of(column, entry_of(column, number)) = number;
    return true;
}

/* Finds a text in the dictionary, or adds it, and leaves its number in `column->last`. */
INLINE bool look_up(Column *column, Text text) {
    if (column->entries && is_entry(column, column->last, text)) return true;
    if (RARELY(column->entries * 2 >= column->slot_count) && !grow_dictionary(column)) return false;
    int32_t *slot = slot_of(column, text);
    if (RARELY(*slot < 0)) {
        if (!append_text(column, text)) return false;
        *slot = (int32_t)column->entries++;
        column->ends[column->entries] = (int32_t)column->text_size;
    }
    column->last = *slot;
    return true;
}

/* Writes the nulls that came before a column's first value. */
static void begin_column(Column *column, size_t rows) {
    memset(column->validity, 0, rows / 8);
    column->validity[rows / 8] = (uint8_t)(0xFF << rows % 8);
    memset(column->values, 0, values_size(column->layout, rows));
}

/* Appends one row. `cells` are its own, and `all` are those of the whole line. Enclosing rows are appended first, so
 * a cell that copies from one of them finds its value. */
static bool append_row(Table *table, Cell *cells, const Cell *all) {
    if (RARELY(table->rows == table->room) && !grow_table(table)) return false;
    size_t row = table->rows++;
    uint8_t bit = (uint8_t)(1 << row % 8);
    Cell *cell = cells;
    for (Column *column = table->columns, *last = column + table->width; column < last; column++, cell++) {
        if (cell->rank == COPY) *cell = all[cell->whole];
        if (column->nulls == row) { /* Many columns never get a value, and so never touch their memory. */
            if (cell->rank == ABSENT) {
                column->nulls++;
                continue;
            }
            begin_column(column, row);
        }
        if (cell->rank == ABSENT) column->validity[row / 8] &= (uint8_t)~bit, column->nulls++;
        if (column->layout == WORD_COLUMN) {
            ((int64_t *)column->values)[row] = cell->whole;
        } else if (column->layout == TEXT_COLUMN) {
            if (cell->length && !append_text(column, (Text){cell->bytes, cell->length})) return false;
            ((int32_t *)column->values)[row + 1] = (int32_t)column->text_size;
        } else if (column->layout == DICTIONARY_COLUMN) {
            if (cell->rank != ABSENT && !look_up(column, (Text){cell->bytes, cell->length})) return false;
            ((int32_t *)column->values)[row] = column->last;
        } else {
            column->values[row / 8] = (uint8_t)((bit == 1 ? 0 : column->values[row / 8]) | (cell->whole ? bit : 0));
        }
    }
    return true;
}

static void empty_column(Column *column) {
    free(column->validity), free(column->values), free(column->text), free(column->ends), free(column->slots);
    *column = (Column){.layout = column->layout};
}
