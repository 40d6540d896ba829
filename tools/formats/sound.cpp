#include "tools/formats/sound.hpp"

#include <samplerate.h>
#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace rvdla::tools {
namespace {

// Of one channel, before and after resampling. It is over twenty minutes at 48 kHz.
constexpr sf_count_t kMaxSamples = 1 << 26;
constexpr float kFullScale = 32768;

// The file's bytes, for libsndfile to read.
struct Stream {
  std::string bytes;
  sf_count_t position = 0;

  static Stream& of(void* self) { return *static_cast<Stream*>(self); }
  static sf_count_t length(void* self) { return static_cast<sf_count_t>(of(self).bytes.size()); }
  static sf_count_t tell(void* self) { return of(self).position; }
  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    if (whence == SEEK_CUR) offset += tell(self);
    if (whence == SEEK_END) offset += length(self);
    of(self).position = std::clamp<sf_count_t>(offset, 0, length(self));
    return tell(self);
  }
  static sf_count_t read(void* into, sf_count_t count, void* self) {
    const std::size_t copied = of(self).bytes.copy(static_cast<char*>(into), count, tell(self));
    of(self).position += static_cast<sf_count_t>(copied);
    return static_cast<sf_count_t>(copied);
  }
};

// libsndfile reads what there is of such a file, with no error. A recorder that writes to a pipe
// cannot know the size, and states a huge one.
bool is_truncated_wav(std::string_view bytes) {
  constexpr std::uint32_t kUnknownSize = 0x7fff0000;
  if (!starts_with(bytes, "RIFF") || bytes.size() < 8) return false;
  const auto stated = record_at<std::uint32_t>(bytes, 4);
  return stated < kUnknownSize && bytes.size() < stated;
}

std::vector<float> read_mono(SNDFILE* file, int channels, const std::string& path) {
  constexpr sf_count_t kChunkFrames = 4096;
  std::vector<float> mono;
  std::vector<float> chunk(kChunkFrames * channels);
  while (const sf_count_t frames = sf_readf_float(file, chunk.data(), kChunkFrames)) {
    for (auto frame = chunk.begin(); frame != chunk.begin() + frames * channels;
         frame += channels) {
      const float mean = std::accumulate(frame, frame + channels, 0.0F) / channels;
      if (!std::isfinite(mean)) throw InputError("{}: sample {} is no number", path, mono.size());
      mono.push_back(mean);
    }
  }
  if (sf_error(file) != SF_ERR_NO_ERROR) throw InputError("{}: {}", path, sf_strerror(file));
  if (mono.empty()) throw InputError("{}: the recording has no samples", path);
  return mono;
}

std::vector<float> resample(const std::vector<float>& from, double ratio, const std::string& path) {
  std::vector<float> to(std::ceil(static_cast<double>(from.size()) * ratio));
  SRC_DATA job{};
  job.data_in = from.data();
  job.input_frames = static_cast<long>(from.size());
  job.data_out = to.data();
  job.output_frames = static_cast<long>(to.size());
  job.src_ratio = ratio;
  if (const int error = src_simple(&job, SRC_SINC_MEDIUM_QUALITY, 1))
    throw InputError("{}: it cannot be resampled: {}", path, src_strerror(error));
  to.resize(job.output_frames_gen);
  return to;
}

}  // namespace

std::vector<std::int16_t> read_sound(const std::string& path, Hertz rate_hz) {
  Stream stream{read_file(path, "recording")};
  if (is_truncated_wav(stream.bytes)) throw InputError("{}: the WAV file is truncated", path);
  SF_VIRTUAL_IO calls{Stream::length, Stream::seek, Stream::read, nullptr, Stream::tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(
      sf_open_virtual(&calls, SFM_READ, &info, &stream), sf_close);
  if (!file)
    throw InputError("{}: this is not a sound file, such as WAV: {}", path, sf_strerror(nullptr));

  const double ratio = static_cast<double>(rate_hz) / info.samplerate;
  if (static_cast<double>(info.frames) * std::max(ratio, 1.0) > kMaxSamples)
    throw InputError("{}: the recording has more than {} samples", path, kMaxSamples);
  std::vector<float> levels = read_mono(file.get(), info.channels, path);
  if (ratio != 1) levels = resample(levels, ratio, path);

  std::vector<std::int16_t> samples(levels.size());
  std::transform(levels.begin(), levels.end(), samples.begin(), [](float level) {
    return std::lrint(std::clamp(level * kFullScale, -kFullScale, kFullScale - 1));
  });
  return samples;
}

}  // namespace rvdla::tools
