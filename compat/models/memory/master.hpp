namespace rvdla::memory {
using Outlook = RemainingTransfer;
}  // namespace rvdla::memory
