/* Surveys a picture on the CPU, by the rules of survey_rules.h. */
#pragma once

#include "codec/png/survey_rules.h"

/* The row above the picture's first must be there, as zeros. */
Survey survey_picture(const Image *picture);
