/* The scanner as Python sees it: JSON Lines in, Arrow's buffers out. `compiled.py` is its only caller.
 *
 * The headers are its parts, each built on those before it, so that the compiler sees them as one. */

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "text.h"
#include "numbers.h"
#include "columns.h"
#include "program.h"
#include "values.h"
#include "pairs.h"
#include "walk.h"

static const char SCANNER[] = "meshhub.scanner";

static void free_scanner(PyObject *capsule) {
    Scanner *scanner = PyCapsule_GetPointer(capsule, SCANNER);
    for (size_t number = 0; number < scanner->table_count; number++) {
        Table *table = &scanner->tables[number];
        for (int32_t place = 0; place < table->width; place++) empty_column(&table->columns[place]);
        free(table->columns);
    }
    void *blocks[] = {scanner->nodes, scanner->fields, scanner->targets, scanner->presets, scanner->texts,
                      scanner->indexes, scanner->next_fields, scanner->cached_keys, scanner->tables,
                      scanner->rows, scanner->cells,
                      scanner->member_keys, scanner->scratch, scanner};
    for (size_t number = 0; number < sizeof blocks / sizeof *blocks; number++) free(blocks[number]);
}

static void *padded_copy(const char *bytes, Py_ssize_t size) {
    void *copy = calloc((size_t)size + PADDING, 1);
    return copy ? memcpy(copy, bytes, (size_t)size) : NULL;
}

/* `layouts` has one `bytes` for each table, with a `Layout` for each of its columns. */
static bool add_tables(Scanner *scanner, PyObject *layouts) {
    if (!(scanner->tables = calloc((size_t)PyTuple_Size(layouts) + 1, sizeof(Table)))) return PyErr_NoMemory(), false;
    for (Py_ssize_t number = 0; number < PyTuple_Size(layouts); number++) {
        char *layout;
        Py_ssize_t width;
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(layouts, number), &layout, &width)) return false;
        Table *table = &scanner->tables[scanner->table_count++];
        if (!(table->columns = calloc((size_t)width + 1, sizeof(Column)))) return PyErr_NoMemory(), false;
        for (; table->width < width; table->width++) table->columns[table->width].layout = (Layout)layout[table->width];
    }
    return true;
}

static PyObject *create(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *parts[5];
    Py_ssize_t sizes[5];
    PyObject *layouts;
    double largest_number;
    int most_depth;
    long long free_rows, bytes_a_row, most_rows;
    if (!PyArg_ParseTuple(arguments, "y#y#y#y#y#O!diLLL", &parts[0], &sizes[0], &parts[1], &sizes[1], &parts[2], &sizes[2],
                          &parts[3], &sizes[3], &parts[4], &sizes[4], &PyTuple_Type, &layouts, &largest_number, &most_depth,
                          &free_rows, &bytes_a_row, &most_rows))
        return NULL;
    Scanner *scanner = calloc(1, sizeof(Scanner));
    if (!scanner) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(scanner, SCANNER, free_scanner);
    if (!capsule) return free(scanner), NULL;
    size_t node_count = (size_t)sizes[0] / sizeof(Node);
    scanner->largest_number = largest_number;
    scanner->free_rows = free_rows, scanner->bytes_a_row = bytes_a_row, scanner->most_rows = most_rows;
    scanner->most_depth = most_depth < MOST_DEPTH ? most_depth : MOST_DEPTH;
    bool is_made = (scanner->nodes = padded_copy(parts[0], sizes[0])) && (scanner->fields = padded_copy(parts[1], sizes[1])) &&
                   (scanner->targets = padded_copy(parts[2], sizes[2])) && (scanner->presets = padded_copy(parts[3], sizes[3])) &&
                   (scanner->texts = padded_copy(parts[4], sizes[4])) && (scanner->indexes = calloc(node_count, sizeof(Index))) &&
                   (scanner->next_fields = calloc((size_t)sizes[1] / sizeof(Field) + 1, sizeof(uint16_t))) &&
                   (scanner->cached_keys = calloc(node_count * CACHED_KEYS, sizeof(CachedKey))) &&
                   make_room(&scanner->cells, &scanner->cell_room, 1, sizeof(Cell));
    if (!is_made) PyErr_NoMemory();
    if (!is_made || !add_tables(scanner, layouts)) {
        Py_DECREF(capsule);
        return NULL;
    }
    for (size_t number = 0; number < node_count; number++)
        if (scanner->nodes[number].kind == OBJECT || scanner->nodes[number].kind == PAIRS)
            index_fields(scanner, &scanner->nodes[number], &scanner->indexes[number]);
    return capsule;
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    Py_buffer buffer;
    Progress progress = {0};
    long long piece;
    int is_document;
    if (!PyArg_ParseTuple(arguments, "Ow*LLLLpLL", &capsule, &buffer, &progress.size, &piece, &progress.offset,
                          &progress.position, &is_document, &progress.start, &progress.lines))
        return NULL;
    Scanner *scanner = PyCapsule_GetPointer(capsule, SCANNER);
    if (scanner && (progress.start < 0 || progress.size < 0 || progress.size > INT32_MAX || progress.size > buffer.len - PADDING)) {
        PyErr_SetString(PyExc_ValueError, "the text must lie within the buffer, with padding after it");
    } else if (scanner) {
        uint8_t *text = buffer.buf, after = text[progress.size];
        scanner->piece = piece, scanner->is_document = is_document;
        if (!make_room(&scanner->scratch, &scanner->scratch_room, (size_t)progress.size + PADDING, 1)) run_out_of_memory(scanner);
        Py_BEGIN_ALLOW_THREADS
        text[progress.size] = 0;
        if (!scanner->is_out_of_memory) scan_lines(scanner, text, &progress);
        text[progress.size] = after;
        Py_END_ALLOW_THREADS
        if (scanner->is_out_of_memory) PyErr_NoMemory();
    }
    PyBuffer_Release(&buffer);
    if (PyErr_Occurred()) return NULL;
    return Py_BuildValue("LLLLL", progress.start, progress.lines, progress.values, progress.masked, progress.mistyped);
}

static void free_block(PyObject *capsule) { free(PyCapsule_GetPointer(capsule, NULL)); }

/* Hands a block of memory to Python, as the address, size and owner that `pyarrow.foreign_buffer` takes. */
static PyObject *hand_over(void *pointer, size_t size) {
    void *block;
    if (!resize(pointer, size)) return PyErr_NoMemory();
    memcpy(&block, pointer, sizeof block);
    PyObject *owner = PyCapsule_New(block, NULL, free_block);
    if (!owner) return NULL;
    memset(pointer, 0, sizeof block);
    return Py_BuildValue("KnN", (unsigned long long)(uintptr_t)block, (Py_ssize_t)size, owner);
}

static PyObject *take(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    Py_ssize_t number;
    if (!PyArg_ParseTuple(arguments, "On", &capsule, &number)) return NULL;
    Scanner *scanner = PyCapsule_GetPointer(capsule, SCANNER);
    if (!scanner) return NULL;
    if (scanner->is_out_of_memory) return PyErr_NoMemory();
    if ((size_t)number >= scanner->table_count) return PyErr_Format(PyExc_IndexError, "there is no table %zd", number);
    Table *table = &scanner->tables[number];
    size_t rows = table->rows;
    PyObject *columns = PyList_New(rows ? table->width : 0);
    table->rows = table->room = 0;
    for (int32_t place = 0; columns && rows && place < table->width; place++) {
        Column *column = &table->columns[place];
        PyObject *buffers = Py_BuildValue("nnNNNN", (Py_ssize_t)column->nulls, (Py_ssize_t)column->entries,
                                          hand_over(&column->validity, (rows + 7) / 8),
                                          hand_over(&column->values, values_size(column->layout, rows)),
                                          hand_over(&column->text, column->text_size),
                                          hand_over(&column->ends, column->entries ? (column->entries + 1) * 4 : 0));
        empty_column(column);
        if (!buffers || PyList_SetItem(columns, place, buffers)) {
            run_out_of_memory(scanner);
            Py_CLEAR(columns);
        }
    }
    return columns ? Py_BuildValue("nN", (Py_ssize_t)rows, columns) : NULL;
}

static PyMethodDef FUNCTIONS[] = {
    {"create", create, METH_VARARGS, "A scanner for a compiled shape. Only one thread may use it at a time."},
    {"scan", scan, METH_VARARGS, "Takes lines up to the first that it refuses, and gives its start and the counts."},
    {"take", take, METH_VARARGS, "Empties a table, and gives its rows and each column's nulls and buffers."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef MODULE = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "_scanner", .m_methods = FUNCTIONS};

PyMODINIT_FUNC PyInit__scanner(void) { return PyModuleDef_Init(&MODULE); }
