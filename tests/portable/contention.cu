// Kernels for checks.contention, in which every thread updates the same cells. T and INTEGER are defined before this.
template <class S> DEVICE void contend(T* cell, const T* values, T* olds, S s) {
  const u32 n = row_major_block_id() * block_shape().x + row_major_thread_id();
  const T value = values[n];
  olds[2 * n] = atomic_fetch_add(cell, 1, order::relaxed, s);
  atomic_fetch_sub(cell + 1, value, order::release, s);
  atomic_fetch_min(cell + 2, value, order::acquire, s);
  atomic_fetch_max(cell + 3, value, order::acq_rel, s);
  olds[2 * n + 1] = atomic_exchange(cell + 4, value, order::seq_cst, s);
  T seen = atomic_load(cell + 5, order::relaxed, s);
  while (!atomic_compare_exchange_weak(cell + 5, seen, seen + value, order::acq_rel, order::acquire, s)) {}
  T zero = 0; // one thread wins, and every other learns its number
  const bool won = atomic_compare_exchange_strong(cell + 6, zero, T(n + 1), order::seq_cst, s);
  if (won || zero != atomic_load(cell + 6, order::seq_cst, s)) atomic_fetch_add(cell + 7, 1, order::seq_cst, s);
#if INTEGER
  atomic_fetch_and(cell + 8, ~(T(1) << n % 23), order::relaxed, s);
  atomic_fetch_or(cell + 9, value & 0x55555, order::relaxed, s);
  atomic_fetch_xor(cell + 10, value, order::relaxed, s);
#endif
}
KERNEL on_device(T* cell, const T* values, T* olds) { contend(cell, values, olds, scope::device); }
KERNEL on_system(T* cell, const T* values, T* olds) { contend(cell, values, olds, scope::system); }
KERNEL on_block(T* cell, const T* values, T* olds) {
  SHARED T copy[11];
  const u32 n = row_major_thread_id();
  if (n < 11) atomic_store(copy + n, cell[n], order::relaxed, scope::block);
  block_sync();
  contend(copy, values, olds, scope::block);
  block_sync();
  if (n < 11) cell[n] = copy[n];
}
