#include "tools/infer/network_source.hpp"
