/* A shape as `program.py` compiles it, and the state of one scanner. The numbers here and there must agree. */

typedef enum {
    TEXT, NUMBER, WHOLE, FLAG, TIME, ANY, MASKABLE_TIME, ID, INTEGER, WORD, DIGEST,
    EXACT_TEXT, EXACT_WHOLE, OBJECT, ROW, LIST, MEMBERS, NESTED, PAIRS,
} Kind;
typedef enum { REQUIRED, MAYBE, LENIENT } Presence;
typedef enum {
    NODE, POSITION, KEY, PIECE, LINE, BYTE_OFFSET, BYTE_LENGTH, ABOVE, DEPTH, TEXT_CONSTANT, WHOLE_CONSTANT, HAND_DOWN,
} Source;

enum { BUCKET_BITS = 7, MOST_HANDED_DOWN = 16, MOST_NESTINGS = 8, CACHED_KEYS = 32 };
enum { MOST_MATCHES = 16, KNOWN_KEYS = 1024, MOST_KNOWN_BYTES = 80 };

/* One node of the shape. It has `count` entries from index `first` on: in `targets` if it is a scalar, in `fields`
 * if it is an object or a list of pairs, and in `presets` if it is a row. */
typedef struct {
    int32_t kind, presence, first, count, inner;
    int32_t which, amount; /* a table; a nesting and its limit; a text and its length; or a number */
} Node;

/* A key to read. If `suffix_length` is 0 or more, it matches every key that begins with `text` and ends with `suffix`. */
typedef struct {
    int32_t text, length, suffix, suffix_length, node;
} Field;

/* A cell that receives a scalar's value. Its row is `up` levels above the current one. */
typedef struct {
    int32_t up, column, rank;
} Target;

/* A cell that is filled when its row begins. */
typedef struct {
    int32_t column, source, which, length;
} Preset;

/* The key that last stood at one position in an object, with its quotes and colon, and the field that it names. */
typedef struct {
    uint64_t words[3], masks[3];
    int32_t length, link;
} CachedKey;

/* Finds a node's fields by their keys. A field is given by its number plus one, and 0 ends a chain. */
typedef struct {
    uint64_t required;
    uint16_t buckets[1 << BUCKET_BITS], patterns;
    CachedKey *cached_keys;
} Index;

/* The fields of a list of pairs whose keys or patterns match the key of one pair. */
typedef struct {
    const Node *nodes[MOST_MATCHES];
    int count;
    uint64_t key_digest;
    bool is_hashed;
    const Node *listing; /* The list's node, if this pair may become a row of its listing. */
    Text key;
} Matches;

/* A pair's key that was seen in `list`. Keys repeat endlessly, so each is held against the patterns only once. */
typedef struct {
    const Node *list;
    size_t length;
    uint8_t bytes[MOST_KNOWN_BYTES + 8];
    Matches matches;
} KnownKey;

typedef struct {
    int32_t table, outer;
    size_t cells;
} Row;

typedef struct {
    Node *nodes;
    Field *fields;
    Target *targets;
    Preset *presets;
    uint8_t *texts;
    Index *indexes;
    uint16_t *next_fields;
    CachedKey *cached_keys;
    KnownKey known_keys[KNOWN_KEYS];
    double largest_number;
    int most_depth;
    int64_t free_rows, bytes_a_row, most_rows; /* as in a `RowLimit`; all are 0 where there is none */

    Table *tables;
    size_t table_count;

    /* A line's rows wait here until the whole line is accepted. The first cell holds the line's length. */
    Row *rows;
    Cell *cells;
    uint64_t *member_keys;
    size_t row_count, row_room, cell_count, cell_room, member_count, member_room;
    uint8_t *scratch, *scratch_end; /* texts without their escapes */
    size_t scratch_room;

    /* Where the walk stands. */
    bool is_document, is_out_of_memory;
    int room; /* levels that may still open */
    int32_t row, nestings[MOST_NESTINGS];
    size_t handed_down[MOST_HANDED_DOWN]; /* cells, or 0 */
    int64_t piece, line, offset, node, position;
    Text key;
    Bytes line_start;
    int64_t masked, mistyped, object_rows;
} Scanner;

INLINE size_t bucket_of(Text key) {
    uint64_t ends = word_at(key.bytes, key.length) + (key.length > 8 ? word_at(key.bytes + key.length - 8, 8) * 3 : 0);
    return (size_t)((ends + key.length) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS));
}

/* Follows a chain from `link` to the first field with this key. Returns that field's number plus one, or 0. */
INLINE int field_from(const Scanner *scanner, int link, Text key) {
    for (; link; link = scanner->next_fields[link - 1]) {
        const Field *field = &scanner->fields[link - 1];
        if ((size_t)field->length == key.length && same_bytes(scanner->texts + field->text, key.bytes, key.length)) break;
    }
    return link;
}

INLINE const Index *index_of(const Scanner *scanner, const Node *node) { return &scanner->indexes[node - scanner->nodes]; }

INLINE int field_of(const Scanner *scanner, const Node *node, Text key) {
    return field_from(scanner, index_of(scanner, node)->buckets[bucket_of(key)], key);
}

static void index_fields(Scanner *scanner, const Node *node, Index *index) {
    index->cached_keys = scanner->cached_keys + (node - scanner->nodes) * CACHED_KEYS;
    for (int number = node->first; number < node->first + node->count; number++) {
        const Field *field = &scanner->fields[number];
        Text key = {scanner->texts + field->text, (size_t)field->length};
        uint16_t *chain = field->suffix_length < 0 ? &index->buckets[bucket_of(key)] : &index->patterns;
        scanner->next_fields[number] = *chain;
        *chain = (uint16_t)(number + 1);
        const Node *value = &scanner->nodes[field->node];
        if (node->kind == OBJECT && value->presence == REQUIRED && value->kind != ANY)
            index->required |= UINT64_C(1) << (number - node->first);
    }
}
