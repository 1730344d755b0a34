/* Growing columns, laid out as Arrow wants them. */

typedef enum { TEXT_COLUMN, WORD_COLUMN, FLAG_COLUMN } Layout; /* a word is a whole number, a double or a time */

enum { ABSENT = 0, COPY = -1, FIRST_ROWS = 256 };

/* One value on its way to a column. Its `rank` is `ABSENT`, or `COPY` of the cell `whole`, or the lower the better. */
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
} Column;

typedef struct {
    Column *columns;
    int32_t width;
    size_t rows, room;
} Table;

/* Takes the address of any pointer. If there is no memory, the pointer stays as it was. */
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
    return layout == TEXT_COLUMN ? (rows + 1) * 4 : layout == WORD_COLUMN ? rows * 8 : (rows + 7) / 8;
}

static bool grow_table(Table *table) {
    size_t room = table->room ? table->room * 2 : FIRST_ROWS;
    for (Column *column = table->columns; column < table->columns + table->width; column++) {
        if (!resize(&column->validity, room / 8) || !resize(&column->values, values_size(column->layout, room)))
            return false;
        memset(column->validity + table->room / 8, 0xFF, (room - table->room) / 8);
        if (!table->room) memset(column->values, 0, 4);
    }
    table->room = room;
    return true;
}

/* `cells` are the row's own, among `all` those of the line. Rows come from the outside in, so a copy finds its value. */
static bool append_row(Table *table, Cell *cells, const Cell *all) {
    if (RARELY(table->rows == table->room) && !grow_table(table)) return false;
    size_t row = table->rows++;
    uint8_t bit = (uint8_t)(1 << row % 8);
    Cell *cell = cells;
    for (Column *column = table->columns, *last = column + table->width; column < last; column++, cell++) {
        if (cell->rank == COPY) *cell = all[cell->whole];
        if (cell->rank == ABSENT) column->validity[row / 8] &= (uint8_t)~bit, column->nulls++;
        if (column->layout == WORD_COLUMN) {
            ((int64_t *)column->values)[row] = cell->whole;
        } else if (column->layout == TEXT_COLUMN) {
            size_t size = column->text_size + cell->length;
            if (cell->length) {
                if (size > INT32_MAX || !make_room(&column->text, &column->text_room, size + PADDING, 1)) return false;
                /* A copy of a fixed size needs no call, and every text is followed by padding. */
                if (cell->length <= PADDING) memcpy(column->text + column->text_size, cell->bytes, PADDING);
                else memcpy(column->text + column->text_size, cell->bytes, cell->length);
            }
            ((int32_t *)column->values)[row + 1] = (int32_t)(column->text_size = size);
        } else {
            column->values[row / 8] = (uint8_t)((bit == 1 ? 0 : column->values[row / 8]) | (cell->whole ? bit : 0));
        }
    }
    return true;
}
