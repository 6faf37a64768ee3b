#include "variant.h"

const Variant cuda_variants[] = {{}};
