#include "core/guess.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

#include "core/text.h"

enum { MAX_WORD = 24, MIN_PREFIX = 3 };

/* The letters to add, drop, change or swap with a neighbour to make one word the other. */
static int edit_distance(const char *typed, int typed_length, const char *word, int word_length)
{
    int cost[MAX_WORD + 1][MAX_WORD + 1];
    for (int i = 0; i <= typed_length; i++) {
        for (int j = 0; j <= word_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int change = cost[i - 1][j - 1] + (lower_case(typed[i - 1]) != word[j - 1]);
            cost[i][j] = min_int(change, min_int(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && lower_case(typed[i - 1]) == word[j - 2] &&
                lower_case(typed[i - 2]) == word[j - 1])
                cost[i][j] = min_int(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[typed_length][word_length];
}

Guess guess_start(const char *typed, size_t length)
{
    return (Guess){.typed = typed, .length = length, .distance = INT_MAX};
}

void guess_consider(Guess *guess, const char *word)
{
    size_t length = strlen(word);
    if (guess->length > MAX_WORD || length > MAX_WORD)
        return;
    size_t shorter = min_size(length, guess->length);
    int distance = edit_distance(guess->typed, (int)guess->length, word, (int)length);
    bool is_close = (size_t)distance <= max_size(length, guess->length) / 3;
    bool is_prefix = shorter >= MIN_PREFIX && strncasecmp(guess->typed, word, shorter) == 0;
    if ((is_close || is_prefix) && distance < guess->distance) {
        guess->best = word;
        guess->distance = distance;
    }
}

bool guess_offer(const Guess *guess, Error *err)
{
    if (guess->best)
        error_hint(err, "did you mean '%s'?", guess->best);
    return guess->best != NULL;
}
