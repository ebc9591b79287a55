#include "app/ui/editor/open_documents.h"

#include <QMainWindow>
#include <QMessageBox>
#include <QStatusBar>

#include "app/ui/shell/file_dialog.h"
#include "app/ui/shell/workbench.h"
#include "core/base/errors.h"
#include "views/plot/qt_text.h"
#include "views/source/code_editor.h"

namespace warpglass::ui {

OpenDocuments::OpenDocuments(Workbench& bench) : bench_(bench) {
  constexpr int kCopyMilliseconds = 300;
  copying_.setSingleShot(true);
  copying_.setInterval(kCopyMilliseconds);
  QObject::connect(&copying_, &QTimer::timeout, &copying_, [this] { keep_recovery_copies(); });
}

SourceDocument* OpenDocuments::find(const std::string& file) {
  const auto found = documents_.find(file);
  return found == documents_.end() ? nullptr : &found->second;
}

SourceDocument* OpenDocuments::open(const std::string& file) {
  if (SourceDocument* known = find(file)) return known;
  try {
    SourceDocument& document = documents_.try_emplace(file, file).first->second;
    document.editor().on_edit = [this, file] {
      if (!copying_.isActive()) copying_.start();  // continuous typing must not postpone the copy
      on_edit(file);
    };
    open_errors_.erase(file);
    return &document;
  } catch (const InputError& error) {
    open_errors_[file] = views::qt_text(error.what());
    return nullptr;
  }
}

QString OpenDocuments::open_error(const std::string& file) const {
  return open_errors_.contains(file) ? open_errors_.at(file) : QString();
}

void OpenDocuments::keep_recovery_copies() {
  for (auto& [file, document] : documents_) {
    try {
      document.keep_recovery_copy();
    } catch (const InputError& error) {
      if (!std::exchange(has_copy_failed_, true))
        bench_.show_error(std::string("Unsaved edits cannot be recovered after a crash: ") + error.what());
    }
  }
}

void OpenDocuments::close_all() {
  const bool had_failed = std::exchange(has_copy_failed_, true);  // the window may be half destroyed
  keep_recovery_copies();
  has_copy_failed_ = had_failed;
  documents_.clear();
  open_errors_.clear();
}

std::vector<std::string> OpenDocuments::files() const {
  std::vector<std::string> names;
  names.reserve(documents_.size());
  for (const auto& [file, document] : documents_) names.push_back(file);
  return names;
}

std::vector<std::string> OpenDocuments::unsaved() const {
  std::vector<std::string> names = files();
  std::erase_if(names, [&](const std::string& file) { return !documents_.at(file).is_unsaved(); });
  return names;
}

compile::UnsavedFiles OpenDocuments::unsaved_files() const {
  compile::UnsavedFiles texts;
  for (const auto& [file, document] : documents_) {
    if (document.is_unsaved() || document.was_saved_elsewhere()) texts[file] = document.editor().text();
  }
  return texts;
}

bool OpenDocuments::save_all() {
  for (const std::string& file : unsaved()) {
    SourceDocument& document = documents_.at(file);
    if (document.is_read_only()) {
      ask_to_save_as(file);
      return false;
    }
    bool is_saved = false;
    bench_.attempt([&] { is_saved = document.save(); });
    bench_.window.statusBar()->showMessage((is_saved ? "Saved " : "Did not save ") + document.name());
    if (!is_saved) {
      on_answer();
      return false;
    }
    on_saved(file);
  }
  return true;
}

void OpenDocuments::ask_to_save_as(const std::string& file) {
  const SourceDocument& asked = documents_.at(file);
  const QString extension = views::qt_text(asked.path().extension().string());
  const QString title = asked.is_read_only() ? asked.name() + " is read-only: save it as" : "Save source as";
  ask_to_write(bench_.window, title, asked.path(), {"Source (*" + extension + ")"},
               [this, file](const std::filesystem::path& target) {
                 SourceDocument* document = find(file);
                 if (document == nullptr) return;
                 bench_.attempt([&] {
                   document->save_as(target);
                   bench_.window.statusBar()->showMessage("Saved " + document->name());
                   on_saved(file);
                 });
               });
}

bool OpenDocuments::may_close() {
  QStringList names;
  for (const std::string& file : unsaved()) names << documents_.at(file).name();
  if (names.isEmpty()) return true;
  keep_recovery_copies();
  QMessageBox box(QMessageBox::Warning, "Unsaved edits", "Save your edits to " + names.join(", ") + "?",
                  QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &bench_.window);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(QMessageBox::Save);
  const int answer = box.exec();
  if (answer != QMessageBox::Discard) return answer == QMessageBox::Save && save_all();
  for (const std::string& file : unsaved()) documents_.at(file).revert();
  return true;
}

views::Notice OpenDocuments::question() {
  for (auto& [file, document] : documents_) {
    const auto then = [this, one = &document](void (SourceDocument::*act)()) {
      return [this, one, act] {
        bench_.attempt([&] { (one->*act)(); });
        on_answer();
      };
    };
    if (document.has_conflict()) {
      return {document.name() + " changed on disk while you had unsaved edits. Nothing has been overwritten.",
              {{"Keep my edits", then(&SourceDocument::keep_edits)},
               {"Reload from disk", then(&SourceDocument::revert)},
               {"Save my edits as…", [this, name = file] { ask_to_save_as(name); }}}};
    }
    if (const RecoveryCopy* copy = document.recoverable()) {
      return {"Edits to " + document.name() + " from " + copy->time_written() + " were never saved.",
              {{"Recover", then(&SourceDocument::recover)},
               {"Discard", then(&SourceDocument::discard_recoverable)}}};
    }
  }
  return {};
}

}  // namespace warpglass::ui
