/* Picks the next token for a batch of sequences, by sampling from each one's top-k logits. */
#include <math.h>
#include <sortcl/sortcl.h>
#include <stdio.h>
#include <stdlib.h>

enum { kVocabulary = 50257, kBatch = 4, kTop = 5 };

static void check(scl_status status) {
  if (status == SCL_SUCCESS) return;
  fprintf(stderr, "%s\n", scl_last_error());
  exit(1);
}

static float uniform(void) { return ((float)rand() + 1) / ((float)RAND_MAX + 1); }

/* Draws from the softmax of logits that are in descending order. */
static int draw(const float* logits) {
  float total = 0;
  for (int i = 0; i < kTop; ++i) total += expf(logits[i] - logits[0]);
  float left = uniform() * total;
  int choice = 0;
  while (choice < kTop - 1 && (left -= expf(logits[choice] - logits[0])) > 0) ++choice;
  return choice;
}

int main(void) {
  /* In place of a model's output. */
  static float logits[kBatch][kVocabulary];
  for (int b = 0; b < kBatch; ++b) {
    for (int t = 0; t < kVocabulary; ++t) logits[b][t] = -logf(uniform());
  }

  /* Dim 0 is the fastest, so the dims are C's in reverse. */
  const int64_t dims[] = {kVocabulary, kBatch};
  scl_array in = NULL;
  scl_array values = NULL;
  scl_array indices = NULL;
  check(scl_array_create(&in, NULL, logits, 2, dims, SCL_F32));
  check(scl_topk(&values, &indices, in, kTop, 0, SCL_DESCENDING, 0));

  float best[kBatch][kTop];
  uint32_t tokens[kBatch][kTop];
  check(scl_array_read(best, sizeof best, values));
  check(scl_array_read(tokens, sizeof tokens, indices));
  check(scl_array_release(in));
  check(scl_array_release(values));
  check(scl_array_release(indices));

  for (int b = 0; b < kBatch; ++b) {
    const uint32_t token = tokens[b][draw(best[b])];
    int better = 0;
    for (int t = 0; t < kVocabulary; ++t) better += logits[b][t] > logits[b][token];
    printf("Sequence %d: token %u, with %d likelier ones\n", b, (unsigned)token, better);
    if (better >= kTop) return 1;
  }
  return 0;
}
