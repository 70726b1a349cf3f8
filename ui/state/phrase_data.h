#pragma once

#include "ui/state/appearance.h"

#include <QVariant>

#include <functional>

namespace relaylens::state {

/// For a model's `data`: the text, tooltip or colour of a cell. `phrase` is called for those roles only.
QVariant phrase_data(int role, const std::function<Phrase()>& phrase);

} // namespace relaylens::state
