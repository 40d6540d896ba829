
namespace rvdla::tools {
using Spool = MessageFile;
}
