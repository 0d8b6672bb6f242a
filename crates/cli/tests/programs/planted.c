// Spends its time in `planted`, and its memory in `hoard`. The first argument says what it does after that.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

volatile long sum;
void *volatile kept;

__attribute__((noinline)) void planted(long rounds) {
  for (long round = 0; round < rounds; round++) sum += round;
}

__attribute__((noinline)) void hoard(void) {
  for (int block = 0; block < 1000; block++) kept = malloc(4096);
}

__attribute__((noinline)) void nap(void) { usleep(900000); }

// Takes its time to save, as a program does that must not lose its work.
void save(int signal) {
  usleep(300000);
  _exit(write(1, "saved\n", 6) < 0);
}

int main(int count, char **words) {
  const char *ending = count > 1 ? words[1] : "";
  hoard();
  planted(getenv("ROUNDS") ? atol(getenv("ROUNDS")) : 400000000);
  if (!strcmp(ending, "save")) signal(SIGINT, save);
  puts("ready");
  fflush(stdout);
  if (!strcmp(ending, "nap")) nap();
  if (!strcmp(ending, "crash")) raise(SIGSEGV);
  while (!strcmp(ending, "loop") || !strcmp(ending, "save")) planted(1000);
  return atoi(ending);
}
