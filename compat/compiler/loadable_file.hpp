#pragma once

#include "compiler/loadable/file.hpp"
