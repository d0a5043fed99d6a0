#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define EACH_ITEM(item) for (int item = get_global_id(0); item < count; item += get_global_size(0))
enum { ANY_STATUS, INTEGERS_NEEDED, DOUBLES_NEEDED, HEAP_USED, OUT_OF_TIME, SITES };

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

// Order 1 stops at site 0, 2 warns at site 1, and 3 breaks site 2.
kernel void obey(int count, global const int *orders, global uint *report, global ushort *status) {
    EACH_ITEM(item) {
        int order = orders[item];
        if (order == 1) status[item] = 1, atomic_or(report + ANY_STATUS, 1);
        if (order == 2 || order == 3) atomic_min(report + SITES + order - 1, item);
    }
}

kernel void read_streams(int count, long first, global const uint *streams, int per_item, global int *out) {
    EACH_ITEM(item) out[item] = streams[per_item ? 6 * (first + item) : 0];
}

// An item with an order of 0 or more asks, with `width` copies of it. Order 1 has stopped, 2 needs a large arena, and 3
// breaks site 2.
kernel void ask(int count, global const int *orders, int width, global double *scratch, int capacity,
                global uint *report, global ushort *status, global double *question) {
    EACH_ITEM(item) {
        int order = orders[item];
        if (order == 2 && capacity < 100) {
            atomic_max(report + DOUBLES_NEEDED, 100);
            continue;
        }
        if (order == 1) status[item] = 1, atomic_or(report + ANY_STATUS, 1);
        if (order == 3) atomic_min(report + SITES + 2, item);
        for (int k = 0; k <= width; k++) question[item * (width + 1L) + k] = k ? order : order >= 0;
    }
}

// The sum of an item's answer, or -1 if it has none.
kernel void add_answer(int count, int width, global const double *answer, global double *out) {
    EACH_ITEM(item) {
        double sum = 0;
        for (int k = 1; k <= width; k++) sum += answer[item * (width + 1L) + k];
        out[item] = answer[item * (width + 1L)] == 1 ? sum : -1;
    }
}
