/* The search for the word that a mistyped one was meant to be. */
#pragma once

#include "core/error.h"

typedef struct {
    const char *typed;
    size_t length;
    const char *best; /* NULL until one is close enough */
    int distance;
} Guess;

Guess guess_start(const char *typed, size_t length);
void guess_consider(Guess *guess, const char *word);
/* Adds "did you mean" to the message, and returns whether there was a word to offer. */
bool guess_offer(const Guess *guess, Error *err);
