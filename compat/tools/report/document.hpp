#include "tools/report/run_record.hpp"
