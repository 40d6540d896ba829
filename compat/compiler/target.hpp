#pragma once

#include "compiler/target/target.hpp"
