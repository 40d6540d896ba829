#pragma once

#include "tlm/plugins/site.hpp"

namespace rvdla::sim {

// Makes the model that the site's configuration names: one of ours, or that of a shared library.
void make_model(Site& site);

}  // namespace rvdla::sim
