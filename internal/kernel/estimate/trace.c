// A plugin for qemu that counts the instructions that a program executes, and samples runs of them.
// It writes lines of "count SYMBOL INSTRUCTIONS" and "sample WINDOW SYMBOL BYTES..." to the file given as out=.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Version 1 of qemu's interface, whose header Debian does not ship.
int qemu_plugin_version = 1;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *tb, void (*)(unsigned, void *), int flags, void *);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *);
size_t qemu_plugin_tb_n_insns(void *tb);
void *qemu_plugin_tb_get_insn(void *tb, size_t i);
const uint8_t *qemu_plugin_insn_data(void *instruction);
const char *qemu_plugin_insn_symbol(void *instruction);

enum { window = 1000, period = 500009 }; // instructions in a sample, and from one to the next

struct block {
  struct block *next;
  const char *symbol;
  uint64_t size, executed;
  char bytes[];
};

static struct block *blocks;
static uint64_t total;
static FILE *out;

static void execute(unsigned cpu, void *data) {
  struct block *b = data;
  if (total % period < window) fprintf(out, "sample\t%lu\t%s\t%s\n", total / period, b->symbol, b->bytes);
  b->executed += b->size;
  total += b->size;
}

static void translate(uint64_t id, void *tb) {
  size_t size = qemu_plugin_tb_n_insns(tb);
  struct block *b = calloc(1, sizeof *b + 20 * size + 1);
  const char *symbol = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(tb, 0));
  *b = (struct block){blocks, symbol ? symbol : "?", size};
  for (size_t i = 0; i < 4 * size; i++)
    sprintf(b->bytes + 5 * i, "0x%02x ", qemu_plugin_insn_data(qemu_plugin_tb_get_insn(tb, i / 4))[i % 4]);
  blocks = b;
  qemu_plugin_register_vcpu_tb_exec_cb(tb, execute, 0, b);
}

static void finish(uint64_t id, void *data) {
  for (struct block *b = blocks; b; b = b->next) fprintf(out, "count\t%s\t%lu\n", b->symbol, b->executed);
  fflush(out);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  out = fopen(strchr(argv[0], '=') + 1, "w");
  qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
  qemu_plugin_register_atexit_cb(id, finish, NULL);
  return out == NULL;
}
