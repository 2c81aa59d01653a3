#include "Support/ByteCursor.h"
