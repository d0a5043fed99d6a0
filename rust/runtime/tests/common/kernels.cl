#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define EACH_ITEM(item) for (int item = get_global_id(0); item < count; item += get_global_size(0))
enum { ANY_STATUS, INTEGERS_NEEDED, DOUBLES_NEEDED, HEAP_USED, SITES };

kernel void weigh_rows(int count, long first, global const double *rows, long pitch, int width,
                       global const int *weights, global double *out) {
    EACH_ITEM(item) {
        double sum = first + item;
        for (int k = 0; k < width; k++) sum += rows[item + k * pitch] * weights[k];
        out[item] = sum;
    }
}

kernel void scale_tiles(int count, global const int *columns, int width, double factor, global double *scaled) {
    int k = get_global_id(0);
    for (int item = 4 * get_group_id(1); item < min(count, 4 * (int)get_group_id(1) + 4); item++)
        if (k < width) scaled[(long)item * width + k] = factor * columns[(long)item * width + k];
}

kernel void reverse(int count, global const double *scaled, int width, global int *out) {
    EACH_ITEM(item) for (int k = 0; k < width; k++) out[(long)item * width + k] = scaled[(item + 1L) * width - 1 - k];
}

// Item i gives i, i + 1, ... up to its length, by way of scratch.
kernel void count_up(int count, long first, global const int *lengths, global double *scratch, int capacity,
                     global double *heap, int heap_capacity, global uint *report, global int *starts) {
    global double *arena = scratch + get_global_id(0) * capacity;
    EACH_ITEM(item) {
        int length = lengths[item];
        if (length > capacity) {
            atomic_max(report + DOUBLES_NEEDED, length);
            continue;
        }
        for (int k = 0; k < length; k++) arena[k] = first + item + k;
        uint start = starts[item] = atomic_add(report + HEAP_USED, length);
        if (start + length <= heap_capacity)
            for (int k = 0; k < length; k++) heap[start + k] = arena[k];
    }
}

// Order 1 stops at site 0, 2 warns at site 1, 3 breaks site 2, and 4 never ends.
kernel void obey(int count, global const int *orders, global uint *report, global ushort *status,
                 volatile global int *interrupt) {
    EACH_ITEM(item) {
        int order = orders[item];
        if (order == 1) status[item] = 1, atomic_or(report + ANY_STATUS, 1);
        if (order == 2 || order == 3) atomic_min(report + SITES + order - 1, item);
        while (order == 4 && !*interrupt) {}
    }
}

kernel void read_streams(int count, long first, global const uint *streams, int per_item,
                         global const int *interrupt, global int *out) {
    EACH_ITEM(item) out[item] = streams[per_item ? 6 * (first + item) : 0] + *interrupt;
}
