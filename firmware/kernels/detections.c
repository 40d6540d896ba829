/* The end of a single-shot detector: boxes from anchors, and non-maximum suppression.
 *
 * Candidates leave a heap in the order of their scores, and only those are decoded. Suppressing in
 * each class and then merging the classes gives the same list as this one pass over all of them. */

#include "kernels/steps.h"

typedef struct {
  float top;
  float left;
  float bottom;
  float right;
} detection_box;

typedef struct {
  uint32_t anchor;
  uint32_t label;
  float score;
} detection_candidate;

/* Of equal scores, the first anchor wins or, if classes are apart, the first class. */
static bool ranks_before(const detection_candidate* a, const detection_candidate* b,
                         bool by_class) {
  if (a->score != b->score) return a->score > b->score;
  if (by_class && a->label != b->label) return a->label < b->label;
  return a->anchor < b->anchor;
}

static void sift_candidate(detection_candidate* heap, uint32_t count, uint32_t at, bool by_class) {
  const detection_candidate moving = heap[at];
  for (uint32_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
    if (child + 1 < count && ranks_before(&heap[child + 1], &heap[child], by_class)) ++child;
    if (!ranks_before(&heap[child], &moving, by_class)) break;
    heap[at] = heap[child];
  }
  heap[at] = moving;
}

/* Returns how many reach the threshold: of each anchor, every class or only the best. */
static uint32_t heap_candidates(const rvdla_tensor* scores, const rvdla_detections_config* config,
                                detection_candidate* heap) {
  const bool by_class = config->per_class != 0;
  uint32_t count = 0;
  for (uint32_t anchor = 0; anchor < scores->shape[2]; ++anchor) {
    const float* row =
        (const float*)scores->data + (anchor + 1) * scores->shape[3] - config->classes;
    uint32_t best = 0;
    for (uint32_t label = 0; label < config->classes; ++label) {
      if (by_class && row[label] >= config->least_score)
        heap[count++] = (detection_candidate){anchor, label, row[label]};
      if (!by_class && row[label] > row[best]) best = label;
    }
    if (!by_class && row[best] >= config->least_score)
      heap[count++] = (detection_candidate){anchor, best, row[best]};
  }
  for (uint32_t at = count / 2; at-- > 0;) sift_candidate(heap, count, at, by_class);
  return count;
}

/* A code and an anchor are each a centre's y and x, a height and a width. */
static detection_box decode_box(const float* code, const float* anchor, const float* divisors) {
  float centre[2];
  float half[2];
  for (int i = 0; i < 2; ++i) {
    const float shift = code[i] / divisors[i] * anchor[i + 2];
    centre[i] = anchor[i] + shift;
    half[i] = 0.5F * rvdla_expf(code[i + 2] / divisors[i + 2]) * anchor[i + 2];
  }
  return (detection_box){centre[0] - half[0], centre[1] - half[1], centre[0] + half[0],
                         centre[1] + half[1]};
}

static float shared_length(float first_a, float last_a, float first_b, float last_b) {
  const float first = first_a > first_b ? first_a : first_b;
  const float last = last_a < last_b ? last_a : last_b;
  return last > first ? last - first : 0;
}

/* The intersection over the union. */
static float overlap_of(const detection_box* a, const detection_box* b) {
  const float shared = shared_length(a->top, a->bottom, b->top, b->bottom) *
                       shared_length(a->left, a->right, b->left, b->right);
  if (shared == 0) return 0;
  const float area_a = (a->bottom - a->top) * (a->right - a->left);
  const float area_b = (b->bottom - b->top) * (b->right - b->left);
  return shared / (area_a + area_b - shared);
}

static bool is_suppressed(const detection_box* box, float label, const detection_box* boxes,
                          const float* labels, uint32_t count,
                          const rvdla_detections_config* config) {
  uint32_t rivals = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (config->per_class != 0 && labels[i] != label) continue;
    ++rivals;
    if (rivals == config->per_class || overlap_of(&boxes[i], box) > config->most_overlap)
      return true;
  }
  return false;
}

/* `codes` is [anchors][4 or more], and `scores` ends each anchor's row with its classes. The places
 * that no detection fills are zero. `heap` is scratch, of three words for each candidate. */
rvdla_status rvdla_krn_detections_f32(const rvdla_tensor* codes, const rvdla_tensor* scores,
                                      const rvdla_tensor* anchors,
                                      const rvdla_detections_config* config,
                                      const rvdla_tensor* boxes, const rvdla_tensor* labels,
                                      const rvdla_tensor* best_scores, const rvdla_tensor* found,
                                      const rvdla_tensor* heap) {
  const rvdla_tensor* const all[] = {codes,  scores,      anchors, boxes,
                                     labels, best_scores, found,   heap};
  for (int i = 0; i < 8; ++i) RVDLA_CHECK(is_packed(all[i], RVDLA_TYPE_F32), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL && config->classes - 1 < scores->shape[3], RVDLA_BAD_CONFIG);
  const bool by_class = config->per_class != 0;
  const uint32_t most = rvdla_hlp_elements(labels);
  const uint32_t most_candidates = scores->shape[2] * (by_class ? config->classes : 1);
  RVDLA_CHECK(codes->shape[2] == scores->shape[2] && codes->shape[3] >= 4 &&
                  rvdla_hlp_elements(anchors) == 4 * codes->shape[2] &&
                  rvdla_hlp_elements(boxes) == 4 * most &&
                  rvdla_hlp_elements(best_scores) == most &&
                  rvdla_hlp_dense_bytes(heap) == most_candidates * sizeof(detection_candidate),
              RVDLA_SHAPE_MISMATCH);
  detection_candidate* candidates = heap->data;
  detection_box* kept = boxes->data;
  float* kept_labels = labels->data;
  float* kept_scores = best_scores->data;
  uint32_t count = 0;
  for (uint32_t left = heap_candidates(scores, config, candidates); left != 0 && count < most;) {
    const detection_candidate best = candidates[0];
    --left;
    candidates[0] = candidates[left];
    sift_candidate(candidates, left, 0, by_class);
    const detection_box box =
        decode_box((const float*)codes->data + best.anchor * codes->shape[3],
                   (const float*)anchors->data + best.anchor * 4, config->divisors);
    if (is_suppressed(&box, (float)best.label, kept, kept_labels, count, config)) continue;
    kept[count] = box;
    kept_labels[count] = (float)best.label;
    kept_scores[count] = best.score;
    ++count;
  }
  *(float*)found->data = (float)count;
  for (; count < most; ++count) {
    kept[count] = (detection_box){0, 0, 0, 0};
    kept_labels[count] = 0;
    kept_scores[count] = 0;
  }
  return RVDLA_OK;
}
