// The XML job, written for this one file on pugixml: with_pugixml xml INPUT OUTPUT. It checks no value.
#include <algorithm>
#include <pugixml.hpp>
#include <string_view>
#include <utility>
#include <vector>

// Takes each key once, and moves the nodes without copying them.
template <class KeyOf>
static void sort_children(pugi::xml_node parent, const char* name, KeyOf key_of) {
    static std::vector<std::pair<decltype(key_of(parent)), pugi::xml_node>> keyed;
    keyed.clear();
    for (pugi::xml_node child : parent.children(name)) keyed.emplace_back(key_of(child), child);
    std::sort(keyed.begin(), keyed.end(), [](const auto& left, const auto& right) { return left.first < right.first; });
    for (const auto& item : keyed) parent.append_move(item.second);
}

int main(int count, char** arguments) {
    pugi::xml_document tree;
    if (count != 4 || !tree.load_file(arguments[2])) return 1;
    pugi::xml_node orders = tree.document_element();
    for (pugi::xml_node order : orders.children("Order")) {
        sort_children(order, "Line", [](pugi::xml_node line) {
            return std::pair(-line.child("Qty").text().as_int(), std::string_view(line.child_value("Sku")));
        });
    }
    sort_children(orders, "Order", [](pugi::xml_node order) {
        return std::pair(std::string_view(order.child_value("Customer")), -order.child("Total").text().as_double());
    });
    return tree.save_file(arguments[3], "  ") ? 0 : 1;
}
