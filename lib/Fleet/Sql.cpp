// The SQL is the same for both engines, but for a few words and for how files
// are read. The files in sql/ have `{{name}}` where something is filled in.
// Whatever comes from a user or a path goes through literal, except
// --sql-where.
#include "Fleet/Sql.h"

#include "Fleet/Dates.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace llperf::fleet {
namespace {

using Fillings = std::map<std::string, std::string, std::less<>>;

std::string joined(const auto &Items, const char *Separator, auto Spell) {
  std::string Text;
  llvm::ListSeparator Between(Separator);
  for (const auto &Item : Items)
    Text.append(llvm::StringRef(Between)).append(Spell(Item));
  return Text;
}

class Script {
public:
  explicit Script(const ScriptSettings &How);

  std::string literal(std::string_view Given) const;
  /// What is filled in is not searched again.
  void add(std::string_view File, const Fillings &More = {});
  /// Makes the table `chosen`, and a view of each of the store's.
  void choose(std::span<const Day> Days, const std::string &Conditions,
              const std::string &Split);
  void compact(const Day &Of, RowId Compaction);
  std::string finish() &&;

private:
  std::string schemaOf(StoreTable Table) const;
  /// For one path or pattern below the table's folder for each day.
  std::string filesOf(StoreTable Table,
                      std::span<const std::string> Below) const;
  void addView(StoreTable Table, std::span<const Day> Days);

  const ScriptSettings &How;
  const bool IsSpark = How.Engine == EngineKind::Spark;
  Fillings Words;
  std::string Text;
};

Script::Script(const ScriptSettings &How)
    : How(How),
      Words{{"keep", IsSpark ? "CACHE TABLE" : "CREATE TEMP TABLE"},
            {"drop", IsSpark ? "DROP VIEW" : "DROP TABLE"},
            {"unnest", IsSpark ? "explode" : "unnest"},
            {"as_json", IsSpark ? "to_json(struct(*))" : "to_json(result)"},
            {"in_one_file", IsSpark ? "/*+ REPARTITION(1) */" : ""}} {
  for (const StoreTable Table : AllTables)
    Words[std::string(nameOf(Table)) + ".columns"] =
        joined(columnsOf(Table), ", ", std::mem_fn(&Column::Name));
  if (!IsSpark)
    add("duckdb-start.sql", {{"threads", std::to_string(How.Threads)},
                             {"spill", literal(How.Spill)}});
}

/// Spark's client also acts on `;` and `${`, and both read lines, so those
/// bytes are spelt by number.
std::string Script::literal(std::string_view Given) const {
  std::string Quoted = "'";
  for (const char Byte : Given) {
    const bool IsControl = uint8_t(Byte) < ' ' || Byte == '\x7f';
    if (IsSpark && (IsControl || llvm::StringRef("'\"`\\;$").contains(Byte)))
      Quoted += llvm::formatv("\\u{0:x-4}", unsigned(Byte));
    else if (IsControl)
      Quoted += llvm::formatv("' || chr({0}) || '", unsigned(Byte));
    else
      Quoted.append(Byte == '\'' ? 2 : 1, Byte);
  }
  return Quoted + "'";
}

void Script::add(std::string_view File, const Fillings &More) {
  static const std::map<std::string_view, std::string_view> Files{
#include "SqlFiles.inc"
  };
  for (llvm::StringRef Rest = Files.at(File); !Rest.empty();) {
    const auto [Before, From] = Rest.split("{{");
    const auto [Name, After] = From.split("}}");
    Text += Before;
    if (!Name.empty())
      Text +=
          (More.contains(std::string_view(Name)) ? More : Words).at(Name.str());
    Rest = After;
  }
  Text += '\n';
}

std::string Script::schemaOf(StoreTable Table) const {
  const std::string Columns =
      joined(columnsOf(Table), ",\n    ", [&](const Column &Each) {
        return IsSpark ? llvm::formatv("{0} {1}", Each.Name, Each.InSpark).str()
                       : llvm::formatv("'{0}': '{1}'", Each.Name, Each.InDuckDb)
                             .str();
      });
  return IsSpark ? "(\n    " + Columns + ")" : "{\n    " + Columns + "}";
}

std::string Script::filesOf(StoreTable Table,
                            std::span<const std::string> Below) const {
  const std::string Folder = How.Root + "/" + nameOf(Table) + "/";
  if (IsSpark)
    return literal("file:" + Folder + "{" + llvm::join(Below, ",") + "}");
  return "[" +
         joined(Below, ", ",
                [&](const std::string &Pattern) {
                  return literal(Folder + Pattern);
                }) +
         "]";
}

void Script::addView(StoreTable Table, std::span<const Day> Days) {
  const std::string Name = nameOf(Table);
  std::vector<std::string> Added, Compacted, Selects;
  for (const Day &Each : Days) {
    const std::string Folder = "day=" + Each.Date;
    if (!Each.Added.empty())
      Added.push_back(IsSpark ? Folder : Folder + "/*" + Store::AddedEnding);
    for (const RowId Compaction : Each.Compactions)
      Compacted.push_back(
          llvm::formatv("{0}/{1}-*.parquet", Folder, Compaction));
  }
  const auto AddPart = [&](const char *Part, const std::string &Files) {
    add(llvm::formatv("{0}-{1}.sql", IsSpark ? "spark" : "duckdb", Part).str(),
        {{"table", Name}, {"files", Files}, {"schema", schemaOf(Table)}});
    Selects.push_back(llvm::formatv("SELECT * FROM {0}_{1}", Name, Part));
  };
  if (!Added.empty())
    AddPart("added",
            IsSpark || Table == StoreTable::Profiles
                ? filesOf(Table, Added)
                : "list_transform(getvariable('chosen_files'), lambda file: " +
                      literal(How.Root + "/" + Name) + " || file)");
  if (!Compacted.empty())
    AddPart("compacted", filesOf(Table, Compacted));
  Text += "CREATE OR REPLACE TEMP VIEW " + Name + " AS\n" +
          llvm::join(Selects, "\nUNION ALL\n") + ";\n\n";
}

// The other tables are listed after `profiles` is read, and so hold all its
// rows.
void Script::choose(std::span<const Day> Days, const std::string &Conditions,
                    const std::string &Split) {
  addView(StoreTable::Profiles, Days);
  add("choose.sql", {{"conditions", Conditions}, {"split", Split}});
  if (const auto Any = llvm::find_if(
          Days, [](const Day &Each) { return !Each.Added.empty(); });
      !IsSpark && Any != Days.end())
    add("duckdb-chosen-files.sql",
        {{"any_file",
          literal("/day=" + Any->Date + "/" +
                  std::to_string(*Any->Added.begin()) + Store::AddedEnding)}});
  for (const StoreTable Table : AllTables)
    if (Table != StoreTable::Profiles)
      addView(Table, Days);
}

std::string listOf(const std::set<RowId> &Ids) {
  return "(" + joined(Ids, ", ", [](RowId Id) { return std::to_string(Id); }) +
         ")";
}

void Script::compact(const Day &Of, RowId Compaction) {
  // What arrives meanwhile is left for the next compaction.
  choose({&Of, 1},
         "compaction <> 0" +
             (Of.Added.empty() ? "" : " OR id IN " + listOf(Of.Added)),
         "''");
  Fillings Targets{{"compaction", std::to_string(Compaction)}};
  for (const StoreTable Table : AllTables) {
    const std::string Name = nameOf(Table);
    const std::string Staged = How.Root + "/" + Store::stagedPath(Of, Table);
    Targets["begin_write." + Name] =
        IsSpark ? "INSERT OVERWRITE DIRECTORY " + literal("file:" + Staged) +
                      " USING parquet OPTIONS (compression 'zstd')"
                : "COPY (";
    Targets["end_write." + Name] =
        IsSpark
            ? ""
            : ") TO " + literal(Staged) + " (FORMAT parquet, COMPRESSION zstd)";
    Targets["written." + Name] = IsSpark
                                     ? "parquet.`file:" + Staged + "`"
                                     : "read_parquet(" + literal(Staged) + ")";
  }
  add("compact.sql", Targets);
}

std::string Script::finish() && {
  return Text + "SELECT " + Words["as_json"] +
         " FROM (SELECT 'end' AS row_of) AS result;\n";
}

} // namespace

std::string queryScript(const ScriptSettings &How, std::span<const Day> Days,
                        const Selection &Wanted) {
  Script Made(How);
  const auto Literal = [&](const std::string &Text) {
    return Made.literal(toColumnText(Text));
  };
  const auto Label = [&](const std::string &Key) {
    return "labels[" + Literal(Key) + "]";
  };
  const auto Time = [&](int64_t Date) {
    return (How.Engine == EngineKind::Spark ? "TIMESTAMP_NTZ " : "TIMESTAMP ") +
           Made.literal(timestampText(Date));
  };
  std::vector<std::string> Conditions{"true"};
  for (const auto &[Key, Values] : Wanted.Labelled)
    Conditions.push_back(Label(Key) + " IN (" + joined(Values, ", ", Literal) +
                         ")");
  if (Wanted.Since)
    Conditions.push_back("started >= " + Time(*Wanted.Since));
  if (Wanted.Until)
    Conditions.push_back("started < " + Time(*Wanted.Until));
  for (const Day &Each : Days)
    if (!Each.Incomplete.empty())
      Conditions.push_back("(compaction <> 0 OR id NOT IN " +
                           listOf(Each.Incomplete) + ")");
  // The line end closes a comment that it may end in.
  for (const std::string &Own : Wanted.Conditions)
    Conditions.push_back("(" + Own + "\n    )");
  Made.choose(Days, llvm::join(Conditions, "\n    AND "),
              Wanted.SplitBy.empty()
                  ? "''"
                  : "coalesce(" + Label(Wanted.SplitBy) + ", '')");
  Made.add("query.sql");
  return std::move(Made).finish();
}

std::string compactionScript(const ScriptSettings &How,
                             std::span<const Day> Days, RowId Compaction) {
  Script Made(How);
  for (const Day &Each : Days)
    Made.compact(Each, Compaction);
  return std::move(Made).finish();
}

} // namespace llperf::fleet
