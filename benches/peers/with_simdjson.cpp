// The JSON jobs, written for these very files on simdjson: with_simdjson json|jsonl INPUT OUTPUT.
// It builds no tree and checks no value. It relies on compact text, on keys without escapes, on lines that hold no
// brace, and on the lines being the last member of their order.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <simdjson.h>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace json = simdjson::ondemand;
using Text = std::string_view;

template <class Key>
struct Keyed {
    Key key;
    Text text;
    bool operator<(const Keyed& other) const { return key < other.key; }
};

class Orders {
    // Has the capacity of the input, so that views of it stay valid.
    std::string rewritten;
    std::vector<Keyed<std::pair<Text, double>>> orders;
    std::vector<Keyed<std::pair<int64_t, Text>>> lines;

public:
    explicit Orders(size_t size) { rewritten.reserve(size); }

    void add(const char* start, json::object order) {
        Text customer = order.find_field("customer").raw_json_token();
        double total = order.find_field("total");
        json::value list = order.find_field("lines");
        const char* first_line = list.raw_json_token().data() + 1;
        lines.clear();
        for (json::value value : list.get_array()) {
            const char* open = value.raw_json_token().data();
            json::object line = value.get_object();
            Text sku = line.find_field("sku").raw_json_token();
            int64_t quantity = line.find_field("qty");
            lines.push_back({{-quantity, sku}, Text(open, std::strchr(sku.end(), '}') + 1 - open)});
        }
        std::sort(lines.begin(), lines.end());
        const char* copy = rewritten.data() + rewritten.size();
        rewritten.append(start, first_line);
        for (const auto& line : lines) rewritten.append(line.text).push_back(',');
        rewritten.back() = ']';
        rewritten.push_back('}');
        orders.push_back({{customer, -total}, Text(copy, rewritten.data() + rewritten.size() - copy)});
    }

    bool write(const char* path, Text head, Text separator, Text tail) {
        std::sort(orders.begin(), orders.end());
        std::FILE* file = std::fopen(path, "wb");
        if (!file) return false;
        static char buffer[1 << 20];
        std::setvbuf(file, buffer, _IOFBF, sizeof buffer);
        auto put = [file](Text text) { fwrite_unlocked(text.data(), 1, text.size(), file); };
        for (const auto& order : orders) {
            put(std::exchange(head, separator));
            put(order.text);
        }
        put(tail);
        return std::fclose(file) == 0;
    }
};

int main(int count, char** arguments) {
    if (count != 4) return 1;
    simdjson::padded_string input = simdjson::padded_string::load(arguments[2]);
    json::parser parser;
    Orders orders(input.size());
    if (Text(arguments[1]) == "json") {
        json::document batch = parser.iterate(input);
        for (json::value order : batch.find_field("orders").get_array()) {
            const char* start = order.raw_json_token().data();
            orders.add(start, order.get_object());
        }
        return orders.write(arguments[3], "{\"orders\":[", ",", "]}\n") ? 0 : 1;
    }
    json::document_stream series = parser.iterate_many(input);
    for (auto order = series.begin(); order != series.end(); ++order) {
        json::document_reference line = (*order).value();
        orders.add(input.data() + order.current_index(), line.get_object());
    }
    return orders.write(arguments[3], "", "\n", "\n") ? 0 : 1;
}
